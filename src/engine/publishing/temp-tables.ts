import type { Database } from '../../platform/database/database.js';
import { sql, type Sql } from '../../platform/sql.js';
import type { StoredColumn } from '../storage/shape.js';

/** Where a deleted table stood in a diagram. */
export interface DiagramPlace {
  readonly diagramId: number;
  readonly positions: readonly { readonly tableId: number; readonly x: number; readonly y: number }[];
}

/** What a confirmed change took away, until it is restored or expires. */
export interface TempTable<Definition = unknown> {
  readonly id: number;
  readonly tableId: number;
  /** What went: the values that did not fit an attribute's new type, a stored attribute, or the whole table. */
  readonly kind: 'type' | 'attribute' | 'table';
  readonly objectId: number;
  /** The attribute or the table, as it was. */
  readonly definition: Definition;
  /** The type of the old values, and where they are. A deleted table has neither: it keeps its own segments. */
  readonly column: StoredColumn | null;
  readonly segmentId: number | null;
  /** How many values or records. */
  readonly lost: number;
  /** The table's last version number at the time. */
  readonly lastVersion: number;
  readonly places?: readonly DiagramPlace[];
  readonly actorName: string;
  readonly time: Date;
  /** The first system task after this removes it. */
  readonly expires: Date;
}

export const EXPIRES = sql`time + make_interval(days => (select delete_temp_after_days from millrace.system))`;

/** Newest first. */
export function tempTablesWhere<Definition>(db: Database, condition: Sql): Promise<TempTable<Definition>[]> {
  return db.rows<TempTable<Definition>>(sql`
    select id, table_id as "tableId", kind, object_id as "objectId", definition, stored_column as "column",
      segment_id as "segmentId", lost::float8, last_version::float8 as "lastVersion", actor_name as "actorName", time, places,
      ${EXPIRES} as expires
    from millrace.temp_table where ${condition} order by id desc`);
}

export async function noteTempTable(db: Database, temp: Omit<TempTable, 'id' | 'time' | 'expires'>): Promise<void> {
  const { tableId, kind, objectId, definition, column, segmentId, lost, lastVersion, actorName, places = [] } = temp;
  await db.execute(sql`
    insert into millrace.temp_table (table_id, kind, object_id, definition, stored_column, segment_id, lost, last_version, actor_name, places)
    values (${tableId}, ${kind}, ${objectId}, ${JSON.stringify(definition)}, ${column && JSON.stringify(column)},
      ${segmentId}, ${lost}, ${lastVersion}, ${actorName}, ${JSON.stringify(places)})`);
}

/** Gives their number. `dropDiscarded` frees their space after the commit. */
export async function removeTempTables(db: Database, condition: Sql): Promise<number> {
  const { removed } = await db.row<{ removed: number }>(sql`
    with gone as (delete from millrace.temp_table where ${condition} returning segment_id),
      discarded as (insert into millrace.discarded_segment select segment_id from gone where segment_id is not null)
    select count(*)::integer as removed from gone`);
  return removed;
}
