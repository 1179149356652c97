import type { Database } from '../../platform/database/database.js';
import { join, sql } from '../../platform/sql.js';
import { UID, type Table } from '../model.js';
import { column, segmentTable } from '../storage/physical.js';
import { pin } from '../storage/pin.js';
import { recordsSql } from '../storage/records.js';
import { storedTable } from '../storage/stored-table.js';
import { keyColumnsOf, keyTextSql, type KeyedFile, type Matched } from './match-by-key.js';

const SHOWN = 20;

/** A record that someone changed or deleted by hand, and that a file would change again or bring back. */
export interface OverwrittenChange {
  readonly key: string;
  readonly actorName: string;
  /** Null for a deletion. */
  readonly values:
    readonly { readonly name: string; readonly now: string | null; readonly file: string | null }[] | null;
}

export interface OverwrittenChanges {
  readonly count: number;
  readonly first: readonly OverwrittenChange[];
}

export async function hasManualChanges(db: Database, table: Table): Promise<boolean> {
  const { found } = await db.row<{ found: boolean }>(sql`select
    exists (select from millrace.recordset where table_id = ${table.id} and kind = 'manual' and status = 'complete')
    or exists (select from millrace.overwrite where table_id = ${table.id}) as found`);
  return found;
}

export async function overwrittenChanges(
  db: Database,
  table: Table,
  { key, given }: KeyedFile,
  matched: Matched,
): Promise<OverwrittenChanges> {
  if (!(await hasManualChanges(db, table))) return { count: 0, first: [] };
  const { sharedSegmentId } = await storedTable(db, table.id);
  const history = await pin(db, table.id, table.defaultDataRange, true);
  const values = given.map(
    ({ id, name }) =>
      sql`(${name}, old.${column(id)}::text, file.${column(id)}::text, old.${column(id)} is distinct from file.${column(id)})`,
  );
  const incoming = sql`(select *, _uid as ${column(UID.id)} from ${segmentTable(matched.segmentId)}) file`;
  const rows = await db.rows<OverwrittenChange & { count: number }>(sql`
    with by_hand as (
      select _version, actor_name from ${segmentTable(sharedSegmentId)} join millrace.recordset r on r.id = _recordset
      where r.kind = 'manual' and r.status = 'complete'
      union all select version, actor_name from millrace.overwrite where table_id = ${table.id}
    ), old as (
      select distinct on (_version) * from (${recordsSql(history, [...new Set([...key, ...given])])}) stored
      join by_hand using (_version)
    ), overwritten as (
      select _position, ${keyTextSql(key, sql`old`)} as key, actor_name,
        (select json_agg(json_build_object('name', name, 'now', now, 'file', file))
          from (values ${join(values)}) each (name, now, file, differs) where differs) as "values"
      from ${incoming} join old using (_version)
      union all
      select distinct on (_position) _position, ${keyTextSql(key, sql`old`)}, actor_name, null
      from ${incoming} join old using (${keyColumnsOf(key)})
      join millrace.supersession s on s.table_id = ${table.id} and s.version = old._version and s.by_version = s.version
      where file._version is null
    )
    select key, actor_name as "actorName", "values", count(*) over ()::integer as count
    from overwritten order by _position limit ${SHOWN}`);
  return { count: rows[0]?.count ?? 0, first: rows };
}
