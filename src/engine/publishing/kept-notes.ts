import type { Database } from '../../platform/database/database.js';
import { sql, type Sql } from '../../platform/sql.js';
import { columnType, storageType } from '../../platform/value-type.js';
import type { StoredColumn } from '../storage/shape.js';
import { convertedSql } from './conversion.js';

/*
 * Kept values are noted apart from the records, as text, under a signature that lists the attribute and then the key,
 * each with its type (see `changes/kept.ts`). Publishing converts them as it does the records.
 */

const PARTS = sql`string_to_array(signature, ', ')`;

function part(stored: StoredColumn): string {
  return `${stored.id} ${storageType(stored).text}`;
}

function ofAttribute(tableId: number, stored: StoredColumn): Sql {
  return sql`table_id = ${tableId} and split_part(signature, ', ', 1) = ${part(stored)}`;
}

export async function hasKeptNotes(db: Database, tableId: number, stored: StoredColumn): Promise<boolean> {
  return (await db.rows(sql`select from millrace.kept_value where ${ofAttribute(tableId, stored)} limit 1`)).length > 0;
}

/** In the form of `storedValuesSql`, with a note's id, negated, for its version. */
export function keptNotesSql(tableId: number, stored: StoredColumn): Sql {
  return sql`select -id as version, null::integer as parent, value::${columnType(stored)} as value
    from (select * from millrace.kept_value where ${ofAttribute(tableId, stored)} offset 0) noted`;
}

/** With no `to`, the attribute is no longer stored. A note whose key does not convert is left under the old type. */
export async function convertKeptNotes(
  db: Database,
  tableId: number,
  from: StoredColumn,
  to: StoredColumn | undefined,
): Promise<void> {
  if (!to)
    return void (await db.execute(
      sql`update millrace.kept_value set value = null where ${ofAttribute(tableId, from)}`,
    ));
  const signature = sql`array_to_string(array_replace(${PARTS}, ${part(from)}, ${part(to)}), ', ')`;
  const converted = (text: Sql): Sql => sql`${convertedSql(sql`(${text}::${columnType(from)})`, from, to)}::text`;
  await db.execute(sql`
    update millrace.kept_value set signature = ${signature}, value = ${converted(sql`value`)}
    where ${ofAttribute(tableId, from)};
    with keyed as materialized (
      select id, at, ${converted(sql`key[at]`)} as converted from (
        select id, key, array_position(${PARTS}, ${part(from)}) - 1 as at from millrace.kept_value where table_id = ${tableId}
      ) noted where at > 0
    )
    update millrace.kept_value note set signature = ${signature}, key[at] = converted
    from keyed where keyed.id = note.id and converted is not null`);
}

/** `old` is a temporary table. The notes have been converted to `stored` already. */
export async function restoreKeptNotes(db: Database, tableId: number, stored: StoredColumn, old: Sql): Promise<void> {
  await db.execute(sql`
    update millrace.kept_value note set value = old.value::text from ${old} old
    where note.id = -old.version and ${ofAttribute(tableId, stored)} and note.value is not distinct from old.became::text`);
}
