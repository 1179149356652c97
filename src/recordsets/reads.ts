import type { Model } from '../engine/model.js';
import type { PipeRead, Recordset } from '../engine/recordsets/recordset.entity.js';
import { isWithinSql } from '../engine/recordsets/within.js';
import { idsOf } from '../engine/rollback/member.js';
import type { Context } from '../platform/context.js';
import type { Database } from '../platform/database/database.js';
import { may } from '../platform/permissions.js';
import { sql } from '../platform/sql.js';

const MOST_NAMED = 12;

export interface ReadView {
  readonly pipe: string | undefined;
  readonly tableId: number;
  readonly tableName: string | undefined;
  readonly records: number | undefined;
  /** The newest of the recordsets that it read, and how many more there were. */
  readonly recordsetIds: readonly number[];
  readonly others: number;
}

/** What each of a run's pipes read, by the names that things have now. Pipes from hidden tables are left out. */
export function readViews({ db, actor }: Context, model: Model, { reads, pipeCounts }: Recordset): Promise<ReadView[]> {
  const pipes = [...model.tables.values()].flatMap((table) => table.pipes);
  return Promise.all(
    reads
      .filter(({ tableId }) => may(actor, 'view', tableId))
      .map(async (read) => {
        const count = pipeCounts.find(({ pipeId }) => pipeId === read.pipeId);
        const found = await recordsetsRead(db, read);
        return {
          pipe: pipes.find(({ id }) => id === read.pipeId)?.name ?? count?.name,
          tableId: read.tableId,
          tableName: model.tables.get(read.tableId)?.name,
          records: count?.records,
          recordsetIds: idsOf(found),
          others: (found[0]?.total ?? 0) - found.length,
        };
      }),
  );
}

function recordsetsRead(db: Database, read: PipeRead): Promise<{ id: number; total: number }[]> {
  return db.rows(sql`
    select id, count(*) over ()::integer as total from millrace.recordset r
    where table_id = ${read.tableId} and ${isWithinSql(read)} order by id desc limit ${MOST_NAMED}`);
}
