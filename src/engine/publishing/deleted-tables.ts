import type { Database } from '../../platform/database/database.js';
import { join, sql } from '../../platform/sql.js';
import { counted, quoted } from '../../platform/wording.js';
import type { Table } from '../model.js';
import { column, segmentTable } from '../storage/physical.js';
import { segmentsOf } from '../storage/segment.js';
import { lockStoredTable } from '../storage/stored-table.js';
import { lockShape } from '../storage/table-locks.js';
import { dropView } from './database-view.js';
import type { Loss } from './losses.js';
import { noteTempTable, removeTempTables, type DiagramPlace } from './temp-tables.js';

const EXAMPLES = { records: 2, values: 3 };

/** What deleting the table would lose: every stored record, active or not. */
export async function findRecordsLost(db: Database, table: Table): Promise<Loss[]> {
  const { count } = await db.row<{ count: number }>(
    sql`select coalesce(sum(records), 0)::float8 as count from millrace.recordset where table_id = ${table.id}`,
  );
  if (count === 0) return [];
  const examples = await exampleRecords(db, table);
  const suchAs = examples.length > 0 ? `, such as ${examples.join(' and ')}` : '';
  const message = `Deleting it would lose ${counted(count, 'stored record')}${suchAs}.`;
  return [{ tableId: table.id, objectId: table.id, property: 'name', message, count, change: `${table.id}` }];
}

async function exampleRecords(db: Database, table: Table): Promise<string[]> {
  for (const { id, attributeIds } of (await segmentsOf(db, table.id)).reverse()) {
    const shown = table.attributes.filter((each) => attributeIds.includes(each.id)).slice(0, EXAMPLES.values);
    if (shown.length === 0) continue;
    const rows = await db.textRows(
      sql`select ${join(shown.map((each) => column(each.id)))} from ${segmentTable(id)} limit ${EXAMPLES.records}`,
    );
    if (rows.length > 0) return rows.map((row) => quoted(row.filter((value) => value !== null).join(', ')));
  }
  return [];
}

/** Everything that the table has stored stays, out of reach, until it is restored or expires. */
export async function setAside(
  db: Database,
  table: Table,
  lost: number,
  actorName: string,
  places: readonly DiagramPlace[],
): Promise<void> {
  const { lastVersion } = await lockStoredTable(db, table.id);
  await db.execute(sql`update millrace.stored_table set deleted = true where id = ${table.id}`);
  const whole = { kind: 'table', column: null, segmentId: null } as const;
  await noteTempTable(db, {
    ...whole,
    lost,
    actorName,
    places,
    tableId: table.id,
    objectId: table.id,
    definition: table,
    lastVersion,
  });
}

/** Says whether the table was there to bring back. */
export async function bringBack(db: Database, tableId: number): Promise<boolean> {
  if ((await removeTempTables(db, sql`table_id = ${tableId} and kind = 'table'`)) === 0) return false;
  await db.execute(sql`update millrace.stored_table set deleted = false where id = ${tableId}`);
  return true;
}

/** Removes a deleted table's view and, once it has `expired`, all the rest. Says whether it was still deleted. */
export async function clearDeleted(db: Database, table: Table, expired: boolean): Promise<boolean> {
  await lockShape(db, table);
  const still = await db.rows(
    sql`select from millrace.temp_table where table_id = ${table.id} and kind = 'table' for update`,
  );
  if (still.length === 0) return false;
  await dropView(db, table);
  if (!expired) return true;
  await removeTempTables(db, sql`table_id = ${table.id}`);
  await db.execute(sql`
    insert into millrace.discarded_segment select id from millrace.segment where table_id = ${table.id};
    delete from millrace.stored_table where id = ${table.id};
    delete from millrace.supersession where table_id = ${table.id};
    delete from millrace.recordset where table_id = ${table.id}`);
  return true;
}
