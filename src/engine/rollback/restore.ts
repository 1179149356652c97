import { requirePrivilege, type Context } from '../../platform/context.js';
import type { Database } from '../../platform/database/database.js';
import { dryRun } from '../../platform/dry-run.js';
import { sql } from '../../platform/sql.js';
import { NotFoundError, UserError } from '../../platform/user-error.js';
import { requireFilesUnused } from '../changes/file-references.js';
import type { Model, Table } from '../model.js';
import { idArray } from '../storage/segment.js';
import { entriesSql, findRollback, latestRollback, recordRestore, type Rollback } from './ledger.js';
import { withTablesLocked } from './locks.js';
import { earliest, idsOf, membersWhere, type Member } from './member.js';
import { digestOf, outcomeOf, requireAsPreviewed, type TableOutcome } from './outcome.js';
import { firstId, requireStillApplies } from './refusals.js';
import { report } from './report.js';
import { requireNoLaterConflict } from './restore-conflicts.js';
import { checkNewState } from './returning-keys.js';
import { describeRecordsets, inTable } from './rollback.js';
import { isRetraceable, turnOver } from './turnover.js';

export interface RestoreOptions {
  /** Without it, the latest rollback that touched the table and has not been restored. */
  readonly rollbackId?: number;
  /** The digest of the preview that the user confirmed. */
  readonly previewed?: string;
}

export interface RestorePlan {
  readonly rollback: Rollback;
  readonly restored: readonly Member[];
  /** Those that the rollback had brought back, which give way to the rebuilt ones again. */
  readonly swappedOut: readonly Member[];
  readonly tables: readonly TableOutcome[];
  readonly digest: string;
}

const LOST_TO = {
  purge: 'its data has been purged, after Delete Temp Tables after Days',
  retention: 'retention has since deleted records that it changed',
};

/** Undoes a rollback in every table that it touched, or in none. */
export async function restore(
  context: Context,
  model: Model,
  table: Table,
  { rollbackId, previewed }: RestoreOptions = {},
): Promise<RestorePlan> {
  requirePrivilege(context, 'design');
  return withTablesLocked(context, model, [table.id], async (locked, claim) => {
    const { db } = locked;
    const rollback = await toRestore(db, table, rollbackId);
    const restored = await membersWhere(db, sql`r.id in (${entriesSql(rollback.id, 'removed')})`);
    const swappedOut = await membersWhere(db, sql`r.id in (${entriesSql(rollback.id, 'revived')})`);
    if (inTable(restored, table).length === 0) throw new NotFoundError(`That rollback did not touch ${table.name}.`);
    const tables: TableOutcome[] = [];
    for (const each of claim(restored.map(({ tableId }) => tableId).reverse())) {
      tables.push(await restoreIn(db, model, each, { rollback, restored, swappedOut }));
    }
    const digest = digestOf([
      rollback.id,
      tables.map(({ recordsBefore, recordsAfter }) => [recordsBefore, recordsAfter]),
    ]);
    requireAsPreviewed(digest, previewed);
    await recordRestore(locked, rollback.id);
    const describe = (each: Table): string => `Restored ${describeRecordsets(each, inTable(restored, each))}.`;
    await report(
      locked,
      'restore',
      tables.map((outcome) => ({ table: outcome.table, summary: describe(outcome.table) })),
    );
    return { rollback, restored, swappedOut, tables, digest };
  });
}

/** What `restore` would do, or its refusal. */
export function previewRestore(
  context: Context,
  model: Model,
  table: Table,
  rollbackId?: number,
): Promise<RestorePlan> {
  return dryRun(context, (trial) => restore(trial, model, table, { rollbackId }));
}

async function toRestore(db: Database, table: Table, id: number | undefined): Promise<Rollback> {
  const rollback = await (id === undefined ? latestRollback(db, table.id) : findRollback(db, id));
  if (!rollback) throw new NotFoundError(`${table.name} has no rollback to restore.`);
  if (rollback.restoredAt) throw new UserError('That rollback has already been restored.');
  if (rollback.isMove) throw new UserError('That recordset was moved to another table. Move it back from there.');
  if (rollback.lostTo)
    throw new UserError(`The rollback of ${table.name} cannot be restored: ${LOST_TO[rollback.lostTo]}.`);
  return rollback;
}

async function restoreIn(
  db: Database,
  model: Model,
  table: Table,
  plan: Pick<RestorePlan, 'rollback' | 'restored' | 'swappedOut'>,
): Promise<TableOutcome> {
  const { rollback } = plan;
  const [restored, leaving] = [inTable(plan.restored, table), inTable(plan.swappedOut, table)];
  const changed = leaving.find(({ status }) => status !== 'complete');
  if (changed) {
    throw new UserError(
      `A later change conflicts with the restore: recordset ${changed.id} of ${table.name} has been rebuilt or rolled back.`,
    );
  }
  const turnover = { table, leaving, entering: restored.filter(({ replacedBy }) => replacedBy === null) };
  const retraces = await retracesSteps(db, table, rollback, earliest(restored, 'completion'));
  const statuses = sql`
    update millrace.recordset set rollback_id = null, status = case when replaced_by is null then 'complete' else status end,
      rolled_back_at = case when replaced_by is not null then rolled_back_at end
    where id = any (${idArray(idsOf(restored))});
    update millrace.recordset set status = 'rolledBack', replaced_by = entry.replaced_by, rolled_back_at = clock_timestamp()
    from millrace.rollback_entry entry
    where entry.rollback_id = ${rollback.id} and entry.recordset_id = id and id = any (${idArray(idsOf(leaving))})`;
  const pictures = await turnOver(db, turnover, statuses);
  await requireNoLaterConflict(db, rollback, turnover, pictures);
  await requireFilesUnused(db, model, table, pictures.before, pictures.after);
  if (!retraces) {
    await requireStillApplies(db, turnover);
    await checkNewState(db, turnover, pictures);
  }
  return outcomeOf(table, pictures);
}

/** Whether the table is just as the rollback left it, so that the restore gives a state that it has been in. */
async function retracesSteps(db: Database, table: Table, { id }: Rollback, completion: number): Promise<boolean> {
  const earlierGone = sql`select r.id from millrace.recordset r join millrace.rollback later on later.id = r.rollback_id
    where r.table_id = ${table.id} and r.completion < ${completion} and later.id > ${id}`;
  return (await isRetraceable(db, table.id, completion)) && (await firstId(db, earlierGone)) === undefined;
}
