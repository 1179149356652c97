import type { Database } from '../../platform/database/database.js';
import { sql, type Sql } from '../../platform/sql.js';
import { UID, type Table } from '../model.js';
import { column } from '../storage/physical.js';
import { pin, type Pin } from '../storage/pin.js';
import { recordsSql } from '../storage/records.js';
import { keyAttributes, keyColumns } from './primary-key.js';

/** The records whose UIDs a new recordset takes over, key by key. */
export async function predecessor(db: Database, table: Table, replacesId?: number | null): Promise<Pin | null> {
  if (keyAttributes(table).length === 0) return null;
  if (replacesId) return pin(db, table.id, { parentIds: [replacesId], loose: false });
  return table.defaultDataRange === 'latest' ? pin(db, table.id, 'latest') : null;
}

/** The `records`, each with the `_uid` that its key had before. */
export function withUidsSql(table: Table, records: Sql, before: Pin): Sql {
  return sql`select built.*, previous.${column(UID.id)} as _uid from (${records} offset 0) built
    left join (${recordsSql(before, [...keyAttributes(table), UID])}) previous using (${keyColumns(table)})`;
}
