import { storesRecords } from '../engine/relations/stores-records.js';
import { fitsShape } from '../engine/storage/shape.js';
import { idArray } from '../engine/storage/segment.js';
import type { StoredTable } from '../engine/storage/stored-table.js';
import type { Problem } from '../engine/model.js';
import type { Definitions, TableDefinition } from '../model/definitions.js';
import { typeOfTable } from '../model/object-types.js';
import { problemsIn } from '../model/problems.js';
import type { Context } from '../platform/context.js';
import { sql } from '../platform/sql.js';

export interface TableState {
  /** The active ones of its default range. Null where it stores none. */
  readonly records: number | null;
  readonly problems: readonly Problem[];
}

interface Row extends Pick<StoredTable, 'id' | 'failure'> {
  readonly all: number;
  readonly latest: number;
}

/** By table, from the stored counts, in one query. */
export async function tableStates(
  { db }: Context,
  model: Definitions,
  tables: readonly TableDefinition[],
): Promise<Map<number, TableState>> {
  const rows = await db.rows<Row>(sql`
    select id, failure, active_records::float8 as "all", (loose_records + coalesce((
        select active_records from millrace.family where in_force and parent_id = (select id from millrace.recordset
          where table_id = t.id and status = 'complete' and ordered_at is not null order by ordered_at desc limit 1)
      ), 0))::float8 as latest
    from millrace.stored_table t where id = any (${idArray(tables.map(({ id }) => id))})`);
  const byId = new Map(rows.map((row) => [row.id, row]));
  return new Map(
    tables.map((table) => {
      const row = byId.get(table.id);
      const failure = row?.failure && fitsShape(table, row.failure.shape) ? [row.failure.problem] : [];
      const records = row && storesRecords(table) ? row[table.defaultDataRange] : null;
      return [table.id, { records, problems: [...failure, ...problemsIn(model, typeOfTable(table), table)] }];
    }),
  );
}
