import { fileRefusal, place, shown } from '../../formats/file-problems.js';
import { MAX_PROBLEMS } from '../../formats/limits.js';
import type { Database } from '../../platform/database/database.js';
import { join, sql, type Sql } from '../../platform/sql.js';
import { columnType } from '../../platform/value-type.js';
import { auditAttributesOf } from '../changes/audit-attributes.js';
import { storedAttributes, UID, type Attribute, type Table } from '../model.js';
import { column, newSegmentId, segmentTable } from '../storage/physical.js';
import type { Pin } from '../storage/pin.js';
import { recordsSql } from '../storage/records.js';

/** A file's records in a segment, to be matched with a table's. */
export interface KeyedFile {
  readonly segmentId: number;
  readonly fileName: string;
  readonly key: readonly Attribute[];
  /** The attributes whose values the file decides. */
  readonly given: readonly Attribute[];
}

export interface Matched {
  /** The records that are new or differ, in the form that `amendRecords` takes. */
  readonly segmentId: number;
  readonly added: number;
  readonly updated: number;
}

export function keyColumnsOf(key: readonly Attribute[]): Sql {
  return join(key.map(({ id }) => column(id)));
}

export function keyTextSql(key: readonly Attribute[], alias: Sql): Sql {
  return sql`concat_ws(', ', ${join(key.map(({ id }) => sql`${alias}.${column(id)}`))})`;
}

/** Each of the file's records must have a key, and one of its own. */
export async function requireUsableKeys(db: Database, { segmentId, fileName, key }: KeyedFile): Promise<void> {
  const hasNull = sql`num_nulls(${keyColumnsOf(key)}) > 0`;
  const faults = await db.rows<{ line: string; first: string; key: string; empty: boolean }>(sql`
    select _position as line, first, ${keyTextSql(key, sql`file`)} as key, ${hasNull} as empty
    from (select _position, ${keyColumnsOf(key)}, min(_position) over (partition by ${keyColumnsOf(key)}) as first
      from ${segmentTable(segmentId)}) file
    where _position > first or ${hasNull} order by _position limit ${MAX_PROBLEMS}`);
  const problems = faults.map(
    ({ line, first, key: value, empty }) =>
      `${place(fileName, Number(line), keyName(key))}: ${empty ? 'the key has no value' : `the key ${shown(value)} is also on line ${first}`}.`,
  );
  if (problems.length > 0) throw fileRefusal(fileName, problems);
}

/** The records that the file would add to the pinned ones, or change in them. */
export async function matchByKey(db: Database, table: Table, pinned: Pin, file: KeyedFile): Promise<Matched> {
  const stored = storedAttributes(table);
  const pairs = sql`${segmentTable(file.segmentId)} file
    left join (${recordsSql(pinned, [...stored, UID])}) old using (${keyColumnsOf(file.key)})`;
  await requireOneMatch(db, table, file, pairs);
  const audit = auditAttributesOf(table);
  const valueOf = (attribute: Attribute): Sql => {
    const name = column(attribute.id);
    if (file.given.some(({ id }) => id === attribute.id))
      return attribute.kept ? sql`coalesce(file.${name}, old.${name})` : sql`file.${name}`;
    return audit.has(attribute) ? sql`null::${columnType(attribute)}` : sql`old.${name}`;
  };
  const differences = file.given.map((each) => sql`${valueOf(each)} is distinct from old.${column(each.id)}`);
  const segmentId = await newSegmentId(db);
  await db.execute(sql`
    create table ${segmentTable(segmentId)} as
    select _position, _position as _source, false as _deletes, _version, _place, _parent, old.${column(UID.id)} as _uid,
      ${join(stored.map((attribute) => sql`${valueOf(attribute)} as ${column(attribute.id)}`))}
    from ${pairs} where ${join([sql`_version is null`, ...differences], sql` or `)}`);
  return { segmentId, ...(await countMatched(db, segmentId)) };
}

export function countMatched(db: Database, segmentId: number): Promise<Omit<Matched, 'segmentId'>> {
  return db.row(sql`select (count(*) - count(_version))::integer as added, count(_version)::integer as updated
    from ${segmentTable(segmentId)}`);
}

async function requireOneMatch(db: Database, table: Table, { fileName, key }: KeyedFile, pairs: Sql): Promise<void> {
  const faults = await db.rows<{ line: string; key: string; count: string }>(sql`
    select _position as line, min(${keyTextSql(key, sql`file`)}) as key, count(*) from ${pairs}
    group by _position having count(*) > 1 order by _position limit ${MAX_PROBLEMS}`);
  const problems = faults.map(
    ({ line, key: value, count }) =>
      `${place(fileName, Number(line), keyName(key))}: the key ${shown(value)} matches ${count} records of ${table.name}.`,
  );
  if (problems.length > 0) throw fileRefusal(fileName, problems);
}

function keyName(key: readonly Attribute[]): string {
  return key.map(({ name }) => name).join(', ');
}
