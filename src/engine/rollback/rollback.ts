import { isDeepStrictEqual } from 'node:util';
import { audit } from '../../platform/audit/audit.js';
import { inTransaction, requirePrivilege, type Context } from '../../platform/context.js';
import type { Database } from '../../platform/database/database.js';
import { join, sql } from '../../platform/sql.js';
import { UserError } from '../../platform/user-error.js';
import { counted } from '../../platform/wording.js';
import { LogEntry } from '../activity/log-entry.entity.js';
import { createActivity, finish } from '../activity/perform.js';
import type { Table } from '../model.js';
import { setInForceSql } from '../recordsets/in-force.js';
import { pinnedKeysSql, requireUniqueKey } from '../recordsets/primary-key.js';
import { Recordset } from '../recordsets/recordset.entity.js';
import { pin } from '../storage/pin.js';
import { lockStoredTable } from '../storage/stored-table.js';
import { holdBetweenRuns } from '../storage/table-locks.js';

export interface RollbackPlan {
  /** Newest first. */
  readonly removed: readonly Recordset[];
  /** The recordset that will be the latest afterwards, if any is left. */
  readonly latestAfter: Recordset | null;
  /** How many records the table shows in its default range, now and afterwards. */
  readonly recordsBefore: number;
  readonly recordsAfter: number;
}

/** What rolling back the table's last `count` recordsets would do. */
export async function planRollback(context: Context, table: Table, count: number): Promise<RollbackPlan> {
  requirePrivilege(context, 'design');
  if (!Number.isSafeInteger(count) || count < 1)
    throw new UserError('The number to roll back must be a whole number, 1 or more.');
  const newest = await context.db.manager.find(Recordset, {
    where: { tableId: table.id, status: 'complete' },
    order: { completion: 'DESC' },
    take: count + 1,
  });
  if (newest.length < count) {
    const held = newest.length === 0 ? 'no complete recordset' : `only ${counted(newest.length, 'complete recordset')}`;
    throw new UserError(`${table.name} has ${held}, so ${count} cannot be rolled back.`);
  }
  const [removed, latestAfter] = [newest.slice(0, count), newest[count] ?? null];
  const { records: recordsBefore } = await pin(context.db, table.id, table.defaultDataRange);
  const recordsAfter =
    table.defaultDataRange === 'all' ? recordsBefore - recordsIn(removed) : (latestAfter?.records ?? 0);
  return { removed, latestAfter, recordsBefore, recordsAfter };
}

/**
 * Changes only statuses, so it is quick at any size and loses nothing. `previewedIds` are the recordsets that the user
 * was shown: if the last `count` are no longer those, it is refused.
 */
export function rollBack(
  context: Context,
  table: Table,
  count: number,
  previewedIds?: readonly number[],
): Promise<RollbackPlan> {
  requirePrivilege(context, 'design');
  return inTransaction(context, async (locked) => {
    await holdBetweenRuns(locked.db, table);
    const { shape } = await lockStoredTable(locked.db, table.id);
    const plan = await planRollback(locked, table, count);
    const ids = plan.removed.map(({ id }) => id);
    if (previewedIds && !isDeepStrictEqual(ids, previewedIds)) {
      throw new UserError(`${table.name} has changed since the preview. Nothing was rolled back: look again.`);
    }
    const revived = shape.keySpansRecordsets ? null : plan.latestAfter;
    if (revived && shape.key.length > 0 && !isDeepStrictEqual(revived.checkedKey, shape.key)) {
      const keyed = {
        ...table,
        attributes: table.attributes.map((each) => ({ ...each, primaryKey: shape.key.includes(each.id) })),
      };
      await requireUniqueKey(
        locked.db,
        keyed,
        pinnedKeysSql(keyed, await pin(locked.db, table.id, { recordsetId: revived.id })),
      );
    }
    const summary = `Rolled back ${counted(count, 'recordset')} of ${table.name}, with ${counted(recordsIn(plan.removed), 'record')}.`;
    await markRolledBack(locked.db, table, plan.removed, await logRollback(locked, table, summary));
    await audit(locked, { kind: 'rollback', objectType: 'table', objectId: table.id, objectName: table.name, summary });
    return plan;
  });
}

function recordsIn(recordsets: readonly Recordset[]): number {
  return recordsets.reduce((sum, { records }) => sum + records, 0);
}

async function logRollback(context: Context, table: Table, message: string): Promise<number> {
  const { id } = await createActivity(context, { kind: 'rollback', title: table.name, tableId: table.id, request: {} });
  await context.db.execute(sql`update millrace.activity set started_at = asked_at where id = ${id}`);
  await context.db.manager.insert(LogEntry, { activityId: id, level: 'info', message });
  await finish(context.db, id, 'complete', null);
  return id;
}

async function markRolledBack(
  db: Database,
  table: Table,
  removed: readonly Recordset[],
  rollbackId: number,
): Promise<void> {
  const ids = removed.map(({ id }) => id);
  await db.execute(sql`
    update millrace.recordset set status = 'rolledBack', rollback_id = ${rollbackId}, rolled_back_at = clock_timestamp()
    where id in (${join(ids)});
    ${setInForceSql(table.id, ids, false)}`);
}
