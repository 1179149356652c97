import type { Database } from '../../platform/database/database.js';
import { DATA_SCHEMA } from '../../platform/database/schemas.js';
import { findNamed } from '../../platform/names.js';
import { identifier, join, sql, type Sql } from '../../platform/sql.js';
import { isNumber, isText } from '../../platform/value-type.js';
import { storedAttributes, UID, type Attribute, type Table } from '../model.js';
import { keyAttributes } from '../recordsets/primary-key.js';
import { column, segmentTable } from '../storage/physical.js';
import { segmentsOf } from '../storage/segment.js';
import type { StoredTable } from '../storage/stored-table.js';
import type { Rules } from './check-rules.js';

/** The attribute that the Primary Key Generator fills: a key of one attribute that can hold a number and has no Default. */
export function generatedKey(table: Table, { defaults, formulas }: Rules): Attribute | null {
  const [key, ...others] = keyAttributes(table);
  if (!key || others.length > 0 || defaults.has(key) || formulas.has(key)) return null;
  return isNumber(key.type) || isText(key.type) ? key : null;
}

/** What is numbered when a record is inserted without it: the generated key, and an Integer UID of the table's own. */
export function numberedAttributes(table: Table, rules: Rules): Attribute[] {
  const uid = findNamed(storedAttributes(table), UID.name);
  const isBlank = uid?.type === 'integer' && !uid.primaryKey && !rules.defaults.has(uid) && !rules.formulas.has(uid);
  return [generatedKey(table, rules) ?? [], isBlank ? uid : []].flat();
}

/** The key that a file may leave out. With the Internal generator, which every table has, that is likelier a mistake. */
export function drawnKey(table: Table, rules: Rules): Attribute | null {
  const key = table.primaryKeyGenerator === 'sequence' ? generatedKey(table, rules) : null;
  return key?.type === 'integer' && !key.precision ? key : null;
}

export function nextKeySql({ primaryKeySequenceId }: Table): Sql {
  return sql`nextval(${identifier(DATA_SCHEMA, `q${primaryKeySequenceId}`).text})`;
}

/** `typed` are the keys that the same save brings with it. The caller holds the table's lock. */
export async function generateKeys(
  db: Database,
  table: Table,
  stored: StoredTable,
  key: Attribute,
  { count, typed }: { count: number; typed: readonly string[] },
): Promise<string[]> {
  if (key.primaryKey && table.primaryKeyGenerator === 'sequence') {
    const drawn = await db.textRows(sql`select ${nextKeySql(table)} from generate_series(1, ${count})`);
    return drawn.map(([value]) => value ?? '');
  }
  const highest = typed
    .filter((value) => WHOLE_NUMBER.test(value))
    .reduce((most, value) => (BigInt(value) > most ? BigInt(value) : most), await highestKey(db, stored, key));
  return Array.from({ length: count }, (_, at) => String(highest + BigInt(at + 1)));
}

const WHOLE_NUMBER = /^[0-9]{1,38}$/;

/**
 * Over every version, even deleted and rolled back ones, so that no key is given twice. The counter remembers how far
 * it has looked, and each version is read once.
 */
async function highestKey(db: Database, stored: StoredTable, key: Attribute): Promise<bigint> {
  const [known] = await db.rows<{ highest: string; seen: number }>(sql`
    select highest, seen_version::float8 as seen from millrace.key_counter
    where table_id = ${stored.id} and attribute_id = ${key.id}`);
  const seen = known?.seen ?? 0;
  const value = column(key.id);
  const number: Sql = isText(key.type)
    ? sql`case when ${value} ~ ${WHOLE_NUMBER.source} then ${value}::numeric end`
    : value;
  const maxima = (await segmentsOf(db, stored.id))
    .filter(({ own, attributeIds }) => attributeIds.includes(key.id) && (!own || own.lastVersion > seen))
    .map(
      ({ id, own }) =>
        sql`(select max(${number})::numeric from ${segmentTable(id)} where ${own ? true : sql`_version > ${seen}`})`,
    );
  const { highest } = await db.row<{ highest: string }>(sql`
    insert into millrace.key_counter (table_id, attribute_id, highest, seen_version)
    values (${stored.id}, ${key.id}, trunc(greatest(${join([sql`${known?.highest ?? 0}::numeric`, ...maxima])})), ${stored.lastVersion})
    on conflict (table_id, attribute_id) do update set highest = excluded.highest, seen_version = excluded.seen_version
    returning highest`);
  return BigInt(highest);
}
