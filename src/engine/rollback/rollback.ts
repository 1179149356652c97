import { requirePrivilege, type Context } from '../../platform/context.js';
import type { Database } from '../../platform/database/database.js';
import { dryRun } from '../../platform/dry-run.js';
import { sql } from '../../platform/sql.js';
import { counted } from '../../platform/wording.js';
import { requireFilesUnused } from '../changes/file-references.js';
import { heldWarnings } from '../collecting/held-files.js';
import { sentWarnings } from '../exporting/sent-warnings.js';
import type { Model, Table } from '../model.js';
import { idArray } from '../storage/segment.js';
import type { Choice } from './choice.js';
import { recordRollback } from './ledger.js';
import { withTablesLocked } from './locks.js';
import { earliest, idsOf, inForce, recordsIn, type Member } from './member.js';
import { digestOf, outcomeOf, requireAsPreviewed, type TableOutcome } from './outcome.js';
import { reachOf, type Reach } from './reach.js';
import { requireNotBuiltOn, requireNotDeleted, requireStillApplies, spansOf } from './refusals.js';
import { report } from './report.js';
import { checkNewState } from './returning-keys.js';
import { among, isRetraceable, turnOver } from './turnover.js';
import { unrepeatable } from './unrepeatable.js';

export interface RollbackOptions {
  /** What was built from the removed recordsets goes too. */
  readonly downstream?: boolean;
  /** The digest of the preview that the user confirmed. */
  readonly previewed?: string;
}

export interface RollbackPlan extends Reach {
  readonly tables: readonly TableOutcome[];
  /** What goes and could not be built again. */
  readonly warnings: readonly string[];
  readonly digest: string;
}

export interface RollbackPreview extends RollbackPlan {
  /** By table, how many superseded records become active again. */
  readonly reactivated: ReadonlyMap<number, number>;
}

/** Changes only statuses, so it is quick at any size and loses nothing. It is all or nothing, across tables too. */
export function rollBack(
  context: Context,
  model: Model,
  choice: Choice,
  { downstream = false, previewed }: RollbackOptions = {},
): Promise<RollbackPlan> {
  return takeOut(context, model, choice, { downstream, isMove: false }, async (locked, plan) => {
    requireAsPreviewed(plan.digest, previewed);
    const deeds = plan.tables.map(({ table }) => ({ table, summary: describe(table, inTable(plan.removed, table)) }));
    if (deeds.length > 0) await report(locked, 'rollback', deeds);
    return plan;
  });
}

/** What `rollBack` would do, or its refusal. */
export function previewRollback(
  context: Context,
  model: Model,
  choice: Choice,
  { downstream = false }: RollbackOptions = {},
): Promise<RollbackPreview> {
  return dryRun(context, (trial) =>
    takeOut(trial, model, choice, { downstream, isMove: false }, async ({ db }, plan) => {
      const reactivated = new Map<number, number>();
      for (const { table } of plan.tables) {
        reactivated.set(table.id, await countReactivated(db, table, inForce(inTable(plan.removed, table))));
      }
      return { ...plan, reactivated };
    }),
  );
}

/** Takes the chosen recordsets out of force, and then does `conclude` in the same transaction. */
export async function takeOut<T>(
  context: Context,
  model: Model,
  choice: Choice,
  { downstream, isMove }: { downstream: boolean; isMove: boolean },
  conclude: (context: Context, plan: RollbackPlan) => Promise<T>,
): Promise<T> {
  requirePrivilege(context, 'design');
  return withTablesLocked(context, model, 'tableId' in choice ? [choice.tableId] : [], async (locked, claim) => {
    const reach = await reachOf(locked.db, model, choice, downstream);
    const { removed, revived, outdated } = reach;
    const changed = claim(removed.map(({ tableId }) => tableId).reverse());
    const tables: TableOutcome[] = [];
    if (removed.length > 0) {
      const names = changed.map(({ name }) => name).join(' and ');
      const reason = `It was built from records of ${names} that have been ${isMove ? 'moved' : 'rolled back'}.`;
      const rollbackId = await recordRollback(locked, reach, { isMove, reason });
      for (const table of changed) tables.push(await takeOutOf(locked.db, model, table, reach, rollbackId));
    }
    const counts = tables.map(({ recordsBefore, recordsAfter }) => [recordsBefore, recordsAfter]);
    const digest = digestOf([idsOf(removed), idsOf(revived), idsOf(inForce(outdated)), counts]);
    const warnings = [
      ...(await unrepeatable(locked.db, model, removed)),
      ...(await heldWarnings(locked.db, model, idsOf(inForce(removed)))),
      ...(await sentWarnings(locked.db, model, idsOf(inForce(removed)))),
    ];
    return conclude(locked, { ...reach, tables, warnings, digest });
  });
}

async function takeOutOf(
  db: Database,
  model: Model,
  table: Table,
  reach: Reach,
  rollbackId: number,
): Promise<TableOutcome> {
  const removed = inTable(reach.removed, table);
  const turnover = { table, leaving: inForce(removed), entering: inTable(reach.revived, table) };
  const statuses = sql`
    update millrace.recordset set status = 'rolledBack', rollback_id = ${rollbackId}, rolled_back_at = clock_timestamp()
    where id = any (${idArray(idsOf(removed))});
    update millrace.recordset set status = 'complete', replaced_by = null, rolled_back_at = null
    where id = any (${idArray(idsOf(turnover.entering))})`;
  const pictures = await turnOver(db, turnover, statuses);
  await requireNotBuiltOn(db, turnover);
  await requireNotDeleted(db, turnover, pictures);
  await requireStillApplies(db, turnover);
  await requireFilesUnused(db, model, table, pictures.before, pictures.after);
  if (!(await isRetraceable(db, table.id, earliest(removed, 'completion'))))
    await checkNewState(db, turnover, pictures);
  return outcomeOf(table, pictures);
}

async function countReactivated(db: Database, table: Table, leaving: readonly Member[]): Promise<number> {
  const { own } = await spansOf(db, table, leaving);
  const { count } = await db.row<{ count: number }>(sql`
    select count(*)::float8 as count from millrace.supersession
    where table_id = ${table.id} and ${among(sql`by_version`, own)} and not (${among(sql`version`, own)})`);
  return count;
}

export function inTable<M extends Member>(members: readonly M[], table: Pick<Table, 'id'>): M[] {
  return members.filter(({ tableId }) => tableId === table.id);
}

/** Names the recordsets by id where they are few. */
export function describeRecordsets(table: Table, members: readonly Member[]): string {
  const ids = members.length <= 10 ? ` (${idsOf(members).join(', ')})` : '';
  return `${counted(members.length, 'recordset')} of ${table.name}${ids}, with ${counted(recordsIn(members), 'record')}`;
}

function describe(table: Table, removed: readonly Member[]): string {
  return `Rolled back ${describeRecordsets(table, removed)}.`;
}
