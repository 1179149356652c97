import { isDeepStrictEqual } from 'node:util';
import type { Database } from '../../platform/database/database.js';
import { join, sql, type Sql } from '../../platform/sql.js';
import { columnType, storageType } from '../../platform/value-type.js';
import { storedAttributes, type Attribute, type Table } from '../model.js';
import { keyAttributes, keyColumns } from '../recordsets/primary-key.js';
import { column, segmentTable } from '../storage/physical.js';
import { pin, type Pin } from '../storage/pin.js';
import { recordsSql } from '../storage/records.js';
import type { StoredTable } from '../storage/stored-table.js';

/*
 * Kept values are noted by key in `millrace.kept_value`, apart from the records, so they outlast a run without their
 * key, a rebuild and retention. A key's newest note counts, unless the recordset that made it has been rolled back.
 */

export function keptAttributes(table: Table): Attribute[] {
  return keyAttributes(table).length > 0 ? storedAttributes(table).filter(({ kept }) => kept) : [];
}

/** `records` gives the key's columns and the attribute's. A null `recordset` can never be rolled back. */
export function noteKeptSql(table: Table, attribute: Attribute, records: Sql, recordset: Sql | number | null): Sql {
  const key = keyAttributes(table).map(({ id }) => sql`${column(id)}::text`);
  return sql`insert into millrace.kept_value (table_id, signature, key, value, recordset_id)
    select ${table.id}, ${signature(table, attribute)}, array[${join(key)}], ${column(attribute.id)}::text, ${recordset}
    from (${records}) records`;
}

/**
 * Call it before each write. Nothing was noted while an attribute was not Kept, or had another type or key, so when
 * that ends the records' values go over any older notes. A null that a run or a file left does not. Superseded
 * values are noted first, since a rollback can bring them back.
 */
export async function followKept(db: Database, table: Table, stored: StoredTable): Promise<void> {
  const attributes = keptAttributes(table);
  const signatures = attributes.map((attribute) => signature(table, attribute));
  if (isDeepStrictEqual(signatures, stored.keptSignatures)) return;
  const pinned = await pin(db, table.id, table.defaultDataRange);
  const withHistory = await pin(db, table.id, table.defaultDataRange, true);
  const isByHand = sql`${holderSql(stored)} <> _parent or exists (select from millrace.overwrite
    where table_id = ${table.id} and version = records._version)`;
  for (const attribute of attributes.filter((each) => !stored.keptSignatures.includes(signature(table, each)))) {
    const value = column(attribute.id);
    const superseded = sql`select records.* from (${recordsSql(withHistory, [...keyAttributes(table), attribute])}) records
      join (${standingSql(table, attribute)}) note on ${sameKey(table, sql`records`)}
      where records._version in (select version from millrace.supersession where table_id = ${table.id})
        and ${holderSql(stored)} > note.recordset_id and (records.${value} is not null or ${isByHand}) order by records._version`;
    await db.execute(noteKeptSql(table, attribute, superseded, holderSql(stored)));
    const differing = sql`select records.* from (${recordsSql(pinned, [...keyAttributes(table), attribute])}) records
      left join (${standingSql(table, attribute)}) note on ${sameKey(table, sql`records`)}
      where records.${value} is distinct from note.${value} and (records.${value} is not null or ${isByHand})`;
    await db.execute(noteKeptSql(table, attribute, differing, holderSql(stored)));
  }
  await db.execute(
    sql`update millrace.stored_table set kept_signatures = array[${join(signatures)}]::text[] where id = ${table.id}`,
  );
}

/**
 * Notes the values of keys that have no note: they came in a file, or a rollback has brought them back from before the
 * attribute was Kept. A value that is there only because it was carried before its own rollback is left out.
 */
export async function adoptKept(db: Database, table: Table, stored: StoredTable, pinned: Pin): Promise<void> {
  for (const attribute of pinned.records > 0 ? keptAttributes(table) : []) {
    const value = column(attribute.id);
    const wasCarried = sql`note.${value} = records.${value} and note.undone_version <= records._version`;
    const unnoted = sql`select * from (${recordsSql(pinned, [...keyAttributes(table), attribute])}) records
      where ${value} is not null and not exists (select from (${notesSql(table, attribute)} offset 0) note
        where ${sameKey(table, sql`records`)} and (note.undone_version is null or ${wasCarried}))`;
    await db.execute(noteKeptSql(table, attribute, unnoted, holderSql(stored)));
  }
}

/** The recordset that holds a row of `records`. */
function holderSql({ sharedSegmentId }: StoredTable): Sql {
  return sql`coalesce((select _recordset from ${segmentTable(sharedSegmentId)} where _version = records._version), _parent)`;
}

/**
 * Writes the Kept values into the rows of `segment` that `which` picks, before they are committed. Only the rows that
 * have a value are touched, so a large segment is not copied. The caller holds the table's lock, so no comment is missed.
 */
export async function carryKept(db: Database, table: Table, segment: Sql, which = sql`true`): Promise<void> {
  for (const attribute of keptAttributes(table)) {
    const value = column(attribute.id);
    await db.execute(sql`
      update ${segment} carried set ${value} = note.${value}
      from (${standingSql(table, attribute)}) note
      where ${sameKey(table, sql`carried`)} and carried.${value} is distinct from note.${value} and ${which}`);
  }
}

/** After an update by key: a value that the file gave is noted, and a record that came without one gets its key's. */
export async function keepAmended(db: Database, table: Table, before: StoredTable, recordsetId: number): Promise<void> {
  const [segment, isNew] = [segmentTable(before.sharedSegmentId), sql`_version > ${before.lastVersion}`];
  for (const attribute of keptAttributes(table)) {
    const value = column(attribute.id);
    const given = sql`select * from ${segment} records where ${isNew} and ${value} is not null and not exists (
      select from (${standingSql(table, attribute)}) note where ${sameKey(table, sql`records`)} and note.${value} = records.${value})`;
    await db.execute(noteKeptSql(table, attribute, given, recordsetId));
  }
  await carryToInserts(db, table, before);
}

/** Gives the records that an amendment has just inserted their keys' values. */
export function carryToInserts(db: Database, table: Table, before: StoredTable): Promise<void> {
  const isInsert = sql`_version > ${before.lastVersion} and _place = _version`;
  return carryKept(db, table, segmentTable(before.sharedSegmentId), isInsert);
}

function standingSql(table: Table, attribute: Attribute): Sql {
  return sql`select distinct on (${keyColumns(table)}) * from (${notesSql(table, attribute)}) notes
    where undone_version is null order by ${keyColumns(table)}, id desc`;
}

/**
 * `undone_version` is the first version of the recordset that made a note, if that has been rolled back. The fence keeps
 * the casts from notes that were made for other types.
 */
function notesSql(table: Table, attribute: Attribute): Sql {
  const key = keyAttributes(table).map((each, at) => sql`key[${at + 1}]::${columnType(each)} as ${column(each.id)}`);
  return sql`select id, recordset_id, ${join(key)}, value::${columnType(attribute)} as ${column(attribute.id)},
      (select coalesce(lower(versions), 0) from millrace.recordset r
        where r.id = recordset_id and r.status = 'rolledBack' and r.replaced_by is null) as undone_version
    from (select * from millrace.kept_value
      where table_id = ${table.id} and signature = ${signature(table, attribute)} offset 0) noted`;
}

function sameKey(table: Table, records: Sql): Sql {
  return join(
    keyAttributes(table).map(({ id }) => sql`note.${column(id)} = ${records}.${column(id)}`),
    sql` and `,
  );
}

/** Notes hold text, so they are read only under the key and the types that they were made with. */
function signature(table: Table, attribute: Attribute): string {
  return [attribute, ...keyAttributes(table)].map((each) => `${each.id} ${storageType(each).text}`).join(', ');
}
