import type { Database } from '../../platform/database/database.js';
import { sql } from '../../platform/sql.js';
import { UserError } from '../../platform/user-error.js';
import { tableOf, type Model } from '../model.js';
import { idArray } from '../storage/segment.js';
import { TableBusyError } from '../storage/table-locks.js';
import { chosenRecordsets, type Choice } from './choice.js';
import { builtFrom } from './downstream.js';
import { idsOf, inForce, membersWhere, STANDING, type Member } from './member.js';

/** Why a recordset goes: it was asked for; it is a manual change to one that goes, or saved with one; it was built from one. */
export type Cause = 'chosen' | 'parent' | 'save' | 'downstream';

export interface Removed extends Member {
  readonly cause: Cause;
}

/** Every recordset that a rollback touches, in every table. */
export interface Reach {
  readonly removed: readonly Removed[];
  /** Those that removed ones had been swapped in for. */
  readonly revived: readonly Member[];
  /** Built from what goes, and staying. */
  readonly outdated: readonly Member[];
}

export async function reachOf(db: Database, model: Model, choice: Choice, downstream: boolean): Promise<Reach> {
  const removed = new Map<number, Removed>();
  const take = (members: readonly Member[], cause: Cause): Member[] => {
    const fresh = members.filter(({ id }) => !removed.has(id));
    for (const member of fresh) removed.set(member.id, { ...member, cause });
    return fresh;
  };
  const takeCompanions = async (of: readonly Member[]): Promise<number> => {
    const amending = take(await manualChangesTo(db, of), 'parent');
    return amending.length + take(await savedWith(db, [...of, ...amending]), 'save').length;
  };
  await takeCompanions(take(await chosenRecordsets(db, model, choice), 'chosen'));
  let built: Member[];
  do built = await builtFrom(db, model, [...removed.values()]);
  while (downstream && (await takeCompanions(take(removable(model, built), 'downstream'))) > 0);
  const all = [...removed.values()].sort((a, b) => b.id - a.id);
  requireRemovable(model, choice, all);
  return {
    removed: all,
    revived: await swappedOutBy(db, all),
    outdated: built.filter(({ id, deleted }) => !removed.has(id) && !deleted),
  };
}

async function manualChangesTo(db: Database, members: readonly Member[]): Promise<Member[]> {
  const parents = idsOf(members.filter(({ id, families }) => families.includes(id)));
  if (parents.length === 0) return [];
  const amending = sql`select recordset_id from millrace.effect where parent_id = any (${idArray(parents)})`;
  return membersWhere(db, sql`r.id in (${amending}) and r.kind = 'manual' and r.status = 'complete'`);
}

async function savedWith(db: Database, members: readonly Member[]): Promise<Member[]> {
  const manual = idsOf(members.filter(({ kind }) => kind === 'manual'));
  if (manual.length === 0) return [];
  const saves = sql`select save_id from millrace.recordset where id = any (${idArray(manual)})`;
  return membersWhere(db, sql`r.save_id in (${saves}) and r.status = 'complete'`);
}

function removable(model: Model, built: readonly Member[]): Member[] {
  const building = built.find(({ status }) => status === 'incomplete');
  if (!building) return built.filter(({ rollbackId }) => rollbackId === null);
  const { name } = tableOf(model, building.tableId);
  throw new TableBusyError(`${name} is being run from these records. Try again when that has ended.`);
}

function requireRemovable(model: Model, choice: Choice, removed: readonly Removed[]): void {
  const ids = new Set(idsOf(removed));
  for (const { id, tableId, cause, replacedBy, inPlace, families } of removed) {
    const subject = `Recordset ${id} of ${tableOf(model, tableId).name}`;
    if (cause === 'chosen' && replacedBy !== null && !ids.has(replacedBy)) {
      throw new UserError(
        `${subject} has been rebuilt, and superseded by recordset ${replacedBy}. Roll that back first.`,
      );
    }
    if (inPlace && !('all' in choice) && !families.every((parentId) => ids.has(parentId))) {
      throw new UserError(
        `${subject} was changed in place, with Audit Manual Changes off, so it cannot be rolled back.`,
      );
    }
  }
}

/** For each recordset that goes out of force, the nearest that it replaced which has not been rolled back itself. */
async function swappedOutBy(db: Database, removed: readonly Member[]): Promise<Member[]> {
  const runs = idsOf(inForce(removed).filter(({ kind }) => kind !== 'manual'));
  if (runs.length === 0) return [];
  const gone = sql`(r.rollback_id is not null or r.id = any (${idArray(idsOf(removed))}))`;
  const chain = sql`
    with recursive chain as (
      select id, true as gone from unnest(${idArray(runs)}) id
      union all select r.id, ${gone} from chain join millrace.recordset r on r.replaced_by = chain.id where chain.gone
    ) select id from chain where not gone`;
  return membersWhere(db, sql`r.id = any (array(${chain})) and ${STANDING}`);
}
