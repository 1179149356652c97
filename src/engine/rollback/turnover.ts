import type { Database } from '../../platform/database/database.js';
import { sql, type Sql } from '../../platform/sql.js';
import type { Table } from '../model.js';
import { setInForceSql } from '../recordsets/in-force.js';
import { pin, type Pin } from '../storage/pin.js';
import { idArray } from '../storage/segment.js';
import { idsOf, type Member } from './member.js';

/** The recordsets of one table that go out of force, and those that come in. */
export interface Turnover {
  readonly table: Table;
  readonly leaving: readonly Member[];
  readonly entering: readonly Member[];
}

/** What the table shows in its default range. */
export interface Pictures {
  readonly before: Pin;
  readonly after: Pin;
}

/** The caller holds the table's lock. `statuses` sets those of the recordsets. */
export async function turnOver(db: Database, { table, leaving, entering }: Turnover, statuses: Sql): Promise<Pictures> {
  const before = await pin(db, table.id, table.defaultDataRange);
  await db.execute(sql`${statuses};
    ${setInForceSql(table.id, idsOf(leaving), false)};
    ${entering.length > 0 ? setInForceSql(table.id, idsOf(entering), true) : sql`select`}`);
  return { before, after: await pin(db, table.id, table.defaultDataRange) };
}

export function versionsOf(members: readonly Member[]): Sql {
  return sql`(select coalesce(range_agg(versions), '{}') from millrace.recordset where id = any (${idArray(idsOf(members))}))`;
}

/** A test of `version` that can use an index. `multirange` is as PostgreSQL writes it. */
export function among(version: Sql, multirange: string): Sql {
  const bounds = multirange.match(/\d+/g)?.map(Number);
  if (!bounds) return sql`false`;
  const span = sql`${version} >= ${bounds[0] ?? 0} and ${version} < ${bounds.at(-1) ?? 0}`;
  return bounds.length === 2 ? span : sql`${span} and coalesce(${version} <@ ${multirange}::int8multirange, false)`;
}

/**
 * Every state of a table had its key checked when it arose. So stepping back or forth along those states needs no
 * scan, as far back as `retraceable_since`: the last time that something changed what the earlier ones would hold.
 */
export async function isRetraceable(db: Database, tableId: number, completion: number): Promise<boolean> {
  const { retraceable } = await db.row<{ retraceable: boolean }>(sql`
    select retraceable_since < ${completion} and not exists (select from millrace.recordset
      where table_id = ${tableId} and status = 'complete' and completion >= ${completion}) as retraceable
    from millrace.stored_table where id = ${tableId}`);
  return retraceable;
}
