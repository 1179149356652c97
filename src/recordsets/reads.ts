import type { Model } from '../engine/model.js';
import type { PipeRead, Recordset } from '../engine/recordsets/recordset.entity.js';
import { idsOf } from '../engine/rollback/member.js';
import { idArray } from '../engine/storage/segment.js';
import type { Database } from '../platform/database/database.js';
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

/** What each of a run's pipes read, by the names that things have now. */
export function readViews(db: Database, model: Model, { reads, pipeCounts }: Recordset): Promise<ReadView[]> {
  const pipes = [...model.tables.values()].flatMap((table) => table.pipes);
  return Promise.all(
    reads.map(async (read) => {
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
  const parents = idArray(read.parentIds ?? []);
  const inFamilies = sql`exists (select from millrace.effect
    where recordset_id = r.id and (parent_id = any (${parents}) or ${read.loose} and parent_id < 0))`;
  return db.rows(sql`
    select id, count(*) over ()::integer as total from millrace.recordset r
    where table_id = ${read.tableId} and (id = any (${parents})
      or versions && ${read.versions}::int8multirange and ${read.parentIds ? inFamilies : true})
    order by id desc limit ${MOST_NAMED}`);
}
