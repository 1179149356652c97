import type { Database } from '../../platform/database/database.js';
import { join, sql, type Sql } from '../../platform/sql.js';
import { UserError } from '../../platform/user-error.js';
import { counted, quoted } from '../../platform/wording.js';
import type { Attribute, Table } from '../model.js';
import { column } from '../storage/physical.js';
import type { Pin } from '../storage/pin.js';
import { recordsSql } from '../storage/records.js';
import { hashKeys } from './key-hashes.js';

export class KeyError extends UserError {}

export function keyAttributes(table: Table): Attribute[] {
  return table.attributes.filter(({ primaryKey }) => primaryKey);
}

export function keyColumns(table: Table): Sql {
  return join(keyAttributes(table).map(({ id }) => column(id)));
}

/** The pinned records in the form that `requireUniqueKey` takes. */
export function pinnedKeysSql(table: Table, pinned: Pin): Sql {
  return sql`select ${keyColumns(table)}, null::bigint as _line from (${recordsSql(pinned, keyAttributes(table))}) stored`;
}

/**
 * No index can hold the key, since only some of the stored records are active. `records` gives the key's columns, and
 * `_line` for a record that comes from a file.
 */
export async function requireUniqueKey(db: Database, table: Table, records: Sql): Promise<void> {
  const key = keyAttributes(table);
  const { differ, hasNulls } = await hashKeys(db, key, records);
  if (differ && !hasNulls) return;
  const anyNull = join(
    key.map(({ id }) => sql`${column(id)} is null`),
    sql` or `,
  );
  const [clash] = await db.rows<{
    values: (string | null)[];
    count: number;
    first: string | null;
    last: string | null;
  }>(sql`
    select array[${join(key.map(({ id }) => sql`${column(id)}::text`))}] as "values", count(*)::integer as count,
      min(_line) as first, max(_line) as last
    from (${records}) records group by ${keyColumns(table)} having count(*) > 1 or ${anyNull} order by first limit 1`);
  if (!clash) return;
  const lines = clash.first === clash.last ? `line ${clash.first}` : `lines ${clash.first} and ${clash.last}`;
  const where = clash.first === null ? '' : ` (see ${lines})`;
  const empty = key.find((_, position) => clash.values[position] === null);
  if (empty) {
    throw new KeyError(`${empty.name} is the primary key of ${table.name}, but a record has no value for it${where}.`);
  }
  const names = key.map(({ name }) => name).join(' and ');
  const values = clash.values.map((value) => quoted(value ?? '')).join(' and ');
  throw new KeyError(
    `${names} is the primary key of ${table.name}, but ${counted(clash.count, 'record')} would have ${values}${where}.`,
  );
}
