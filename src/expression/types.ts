import { sql, type Sql } from '../platform/sql.js';
import { SCALAR_TYPES, storageType, type ScalarType, type ValueType } from '../platform/value-type.js';

/**
 * The type of a value inside an expression. Each has exactly one SQL type: a `wideInteger` is a whole `numeric`,
 * and `any`, whose type is known only when it is computed, is tagged `jsonb`.
 */
export type Type = Exclude<ScalarType, 'bigstring'> | 'wideInteger' | 'null' | 'any';

/** Each can hold the values of those before it. In arithmetic, true is 1 and false is 0. */
const NUMBERS: readonly Type[] = ['null', 'trueFalse', 'integer', 'wideInteger', 'decimal', 'float'];

export function typeOf(valueType: ValueType): Type {
  if (valueType.type === 'bigstring') return 'string';
  const isWide = valueType.type === 'integer' && storageType(valueType).text === sqlType('wideInteger').text;
  return isWide ? 'wideInteger' : valueType.type;
}

export function scalarType(type: Type): ScalarType | 'null' {
  if (type === 'any') return 'string';
  return type === 'wideInteger' ? 'integer' : type;
}

export function sqlType(type: Type): Sql {
  if (type === 'wideInteger') return sql`numeric`;
  if (type === 'any') return sql`jsonb`;
  return type === 'null' ? sql`text` : SCALAR_TYPES[type].storage;
}

export function familyOf(type: Type | ScalarType): 'text' | 'number' | 'time' | 'truth' | 'null' | 'any' {
  if (type === 'wideInteger') return 'number';
  return type === 'null' || type === 'any' ? type : SCALAR_TYPES[type].family;
}

export function comparable(a: Type | ScalarType, b: Type | ScalarType): boolean {
  return [a, b].some((type) => type === 'null' || type === 'any') || familyOf(a) === familyOf(b);
}

export function countsAsNumber(type: Type): boolean {
  return NUMBERS.includes(type) || type === 'any';
}

export function isWhole(type: Type): boolean {
  return type === 'integer' || type === 'wideInteger';
}

/** The narrowest number type that holds all of these, which must count as numbers. */
export function numberType(...types: readonly Type[]): Type {
  return (
    NUMBERS.findLast(
      (type) => type === 'integer' || types.includes(type) || (type === 'decimal' && types.includes('any')),
    ) ?? 'integer'
  );
}

/** The type that holds all of these, unless they are of different families. */
export function commonType(types: readonly Type[]): Type | 'mixed' {
  const known = types.filter((type) => type !== 'null');
  const [first] = known;
  if (!first) return 'null';
  if (known.includes('any')) return 'any';
  if (!known.every((type) => comparable(type, first))) return 'mixed';
  if (familyOf(first) === 'number') return numberType(...known);
  return known.includes('datetime') ? 'datetime' : first;
}

/** The type that holds all of these. */
export function joinTypes(types: readonly Type[]): Type {
  const type = commonType(types);
  return type === 'mixed' ? 'any' : type;
}

const WORDS: Record<Type, string> = {
  string: 'text',
  integer: 'a number',
  wideInteger: 'a number',
  decimal: 'a number',
  float: 'a number',
  date: 'a date',
  datetime: 'a date and time',
  trueFalse: 'a true or false value',
  null: 'null',
  any: 'a value of any type',
};

/** "a number", "text or a date". */
export function describeTypes(types: readonly Type[]): string {
  const known = types.filter((type) => type !== 'null');
  return [...new Set(known.map((type) => WORDS[type]))].join(' or ') || WORDS.null;
}
