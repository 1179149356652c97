import { attributeReference, type BoundList, type TypedSql } from '../../../expression/index.js';
import { sql, type Sql } from '../../../platform/sql.js';
import { columnType, isText, type ScalarType } from '../../../platform/value-type.js';
import { allOf, over, same } from './clauses.js';
import { groupedList, type Grouping, type Listed } from './grouped-list.js';
import type { Nearest } from './nearest.js';
import { hasShortLists, type PipeReader } from './pipe-reader.js';
import { staged } from './pipe-stages.js';

export interface Key {
  readonly stored: Sql;
  readonly wanted: Sql;
}

/** A look-up's own expressions, evaluated at one place. */
export interface Matching {
  readonly reader: PipeReader;
  /** Those that must be equal. */
  readonly keys: readonly Key[];
  /** For Best Match, the one whose stored value must begin the wanted one. */
  readonly prefix: Key | undefined;
  readonly nullsMatch: boolean;
  readonly filter: Sql;
  /** Whether the filter uses the record being built. */
  readonly filtersPerRecord: boolean;
  /** Operands of the filter, any of which being null leaves no match. */
  readonly needed: readonly Sql[];
  readonly nearest: Nearest | undefined;
  readonly extraction: Sql | undefined;
  /** Where only some records ask, it is true for those. */
  readonly reached: Sql | undefined;
}

/** The records that any record could match. A filter that is the same for all, and the stages after it, are applied. */
export function candidates({ reader, filter, filtersPerRecord, nearest }: Matching): Sql {
  if (nearest) return nearest.candidates();
  return filtersPerRecord ? reader.relation() : staged(reader, reader.relation(), filter, []);
}

/** What is left of the candidates in `from` that meet `keyTests`. The columns `within` tell those who ask apart. */
export function narrowed(matching: Matching, from: Sql, keyTests: readonly Sql[], within: readonly Sql[]): Sql {
  const { reader, filter, filtersPerRecord, nearest, extraction, prefix } = matching;
  const found =
    filtersPerRecord && !nearest
      ? staged(reader, from, allOf([...keyTests, filter]), within)
      : sql`(select * from ${from} where ${allOf([...keyTests, ...(nearest ? [nearest.test] : [])])}) found`;
  const extracted = extraction ? sql`(select * from ${found} where ${extraction}) extracted` : found;
  if (!prefix) return extracted;
  const rank = sql`rank() ${over(within, [sql`length(${prefix.stored}) desc`])}`;
  return sql`(select * from (select *, ${rank} as _fit from ${extracted}) fitted where _fit = 1) best`;
}

/** `add` gives the result of an aggregate over one record's matches. */
export function listOfMatches(
  matching: Matching,
  attributeId: number,
  count: () => Sql,
  add: Grouping['add'],
): BoundList {
  const { reader } = matching;
  const { sql: value } = reader.given(attributeId);
  const list = groupedList({ ...listedBy(matching, attributeId), value, order: () => reader.order(), count, add });
  return { ...list, isShort: hasShortLists(reader.input) };
}

export function listedBy(matching: Matching, attributeId: number): Listed {
  const { reader } = matching;
  const valueType = reader.given(attributeId);
  return { label: attributeReference(reader.pipe.name, valueType.name), valueType, keys: wantedValues(matching) };
}

export function wantedValues({ keys, prefix }: Matching): Sql[] {
  return [...keys, ...(prefix ? [prefix] : [])].map(({ wanted }) => wanted);
}

/** Arrays compare only in one SQL type, and an Integer has two. */
export function keyOf(stored: { sql: Sql; type: ScalarType }, wanted: TypedSql, as: 'prefix' | 'array' | 'value'): Key {
  const common = commonType(stored.type, wanted.type);
  const type = as === 'prefix' ? 'string' : as === 'array' && common === 'integer' ? 'decimal' : common;
  const asKey = (value: TypedSql): Sql =>
    value.type === type ? value.sql : sql`((${value.sql})::${columnType({ type })})`;
  return { stored: asKey(stored), wanted: asKey(wanted) };
}

/** The type in which two keys are compared. Matches are grouped in it too, or two groups could equal one value. */
function commonType(own: ScalarType, other: ScalarType | 'null'): ScalarType {
  if (other === 'null' || isText(own) || own === other) return own;
  const either = (type: ScalarType): boolean => own === type || other === type;
  return either('date') ? 'date' : either('float') ? 'float' : 'decimal';
}

export function keyTest({ nullsMatch }: Matching, stored: Sql, wanted: Sql): Sql {
  return nullsMatch ? same(stored, wanted) : sql`${stored} = ${wanted}`;
}
