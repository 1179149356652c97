import type { Model } from '../engine/model.js';
import { recordsetsWithIds } from '../engine/recordsets/list.js';
import type { Recordset } from '../engine/recordsets/recordset.entity.js';
import { restorable } from '../engine/rollback/ledger.js';
import { idsOf } from '../engine/rollback/member.js';
import { idArray } from '../engine/storage/segment.js';
import { isTransferable } from '../engine/transfer/transfer.js';
import type { Context } from '../platform/context.js';
import { sql } from '../platform/sql.js';
import { recordsetView, type RecordsetView } from '../records/recordset-view.js';

export const MOST_LISTED = 50;

export interface Listed extends RecordsetView {
  readonly tableName: string | undefined;
  readonly hasLog: boolean;
  readonly stands: boolean;
  readonly restorable: boolean;
  readonly transferable: boolean;
}

export async function recordsetViews(
  { db }: Context,
  model: Model,
  recordsets: readonly Recordset[],
): Promise<Listed[]> {
  const idsIn = (key: 'activityId' | 'rollbackId'): number[] => recordsets.flatMap((recordset) => recordset[key] ?? []);
  const logs = idsOf(
    await db.rows<{ id: number }>(
      sql`select id from millrace.activity where id = any (${idArray(idsIn('activityId'))})`,
    ),
  );
  const open = await restorable(db, idsIn('rollbackId'));
  return recordsets.map((recordset) => {
    const { tableId, activityId, rollbackId, status, deletedAt, outOfDate } = recordset;
    const stands = status === 'complete' && !deletedAt;
    return {
      ...recordsetView(recordset),
      outOfDate: stands ? outOfDate : null,
      tableName: model.tables.get(tableId)?.name,
      hasLog: logs.includes(activityId ?? 0),
      stands,
      restorable: open.has(rollbackId ?? 0),
      transferable: isTransferable(recordset),
    };
  });
}

export interface RecordsetGroup {
  readonly title: string;
  readonly count: number;
  readonly records: number;
  readonly recordsets: readonly Listed[];
  readonly unlisted: number;
}

/** For the partial `recordsets/group`: the first few of each group that has any. */
export async function recordsetGroups(
  context: Context,
  model: Model,
  groups: Record<string, readonly Pick<Recordset, 'id' | 'records'>[]>,
): Promise<RecordsetGroup[]> {
  const filled = Object.entries(groups).filter(([, members]) => members.length > 0);
  return Promise.all(
    filled.map(async ([title, members]) => ({
      title,
      count: members.length,
      records: members.reduce((sum, { records }) => sum + records, 0),
      recordsets: await recordsetViews(
        context,
        model,
        await recordsetsWithIds(context, idsOf(members.slice(0, MOST_LISTED))),
      ),
      unlisted: Math.max(0, members.length - MOST_LISTED),
    })),
  );
}
