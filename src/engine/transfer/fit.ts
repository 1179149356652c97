import type { Database } from '../../platform/database/database.js';
import { findNamed } from '../../platform/names.js';
import { join, sql, type Sql } from '../../platform/sql.js';
import { columnType, SCALAR_TYPES } from '../../platform/value-type.js';
import { counted, quoted } from '../../platform/wording.js';
import { auditAttributesOf } from '../changes/audit-attributes.js';
import { storedAttributes, type Attribute, type Table } from '../model.js';
import { convertedSql } from '../publishing/conversion.js';
import { column } from '../storage/physical.js';

/** An attribute of the source, and the one of that name that takes its values. */
export interface Pairing {
  readonly from: Attribute;
  readonly to: Attribute | undefined;
}

/** The audit attributes say who changed a record in its old table, and are left behind where they have no place. */
export function pairings(source: Table, target: Table): Pairing[] {
  const audit = auditAttributesOf(source);
  return storedAttributes(source)
    .map((from) => ({ from, to: findNamed(storedAttributes(target), from.name) }))
    .filter(({ from, to }) => to !== undefined || !audit.has(from));
}

/** A sentence for each attribute whose values would be lost or changed. `records` has the source's columns. */
export async function misfits(db: Database, target: Table, pairs: readonly Pairing[], records: Sql): Promise<string[]> {
  if (!pairs.some(({ to }) => to)) return [`${target.name} has none of these attributes.`];
  const measures = pairs.flatMap(({ from, to }) => {
    const value = column(from.id);
    const lost = sql`filter (where ${to ? sql`${convertedSql(value, from, to)} is null` : true})`;
    return sql`array[(count(${value}) ${lost})::text, min(${value}::text) ${lost}]`;
  });
  const { found } = await db.row<{ found: [string, string | null][] }>(
    sql`select array[${join(measures)}] as found from (${records}) records`,
  );
  return pairs.flatMap(({ from, to }, position) => {
    const [count, example] = found[position] ?? ['0', null];
    if (count === '0') return [];
    const values = `${counted(Number(count), 'value')} of ${from.name}, such as ${quoted(example ?? '')},`;
    return to
      ? `${values} would not fit the ${SCALAR_TYPES[to.type].label} attribute of ${target.name}.`
      : `${values} would be lost: ${target.name} has no attribute of that name.`;
  });
}

/** The records as a new segment of the target holds them. */
export function convertedRecordsSql(target: Table, pairs: readonly Pairing[], records: Sql): Sql {
  const values = storedAttributes(target).map((attribute) => {
    const from = pairs.find(({ to }) => to === attribute)?.from;
    const value = from ? convertedSql(column(from.id), from, attribute) : sql`null`;
    return sql`${value}::${columnType(attribute)} as ${column(attribute.id)}`;
  });
  return sql`select row_number() over (order by _place) as _position, ${join(values)} from (${records}) records`;
}
