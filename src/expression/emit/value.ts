import { sql, type Sql } from '../../platform/sql.js';
import { sqlType, type Type } from '../types.js';

export interface Value {
  /** Needs no brackets, wherever it is put. */
  readonly sql: Sql;
  readonly type: Type;
  /** It is a list, as an array of `type`. */
  readonly isArray?: boolean;
  readonly neverNull?: boolean;
  /** PostgreSQL cannot reduce it to a constant, other than null, while planning. */
  readonly varies?: boolean;
}

export function sqlTypeOf({ type, isArray }: Pick<Value, 'type' | 'isArray'>): Sql {
  return isArray ? sql`${sqlType(type)}[]` : sqlType(type);
}

export function countValue(count: Sql): Value {
  return { sql: sql`(${count})::bigint`, type: 'integer', neverNull: true };
}

export function nullOf(type: Type): Value {
  return { sql: sql`null::${sqlType(type)}`, type };
}

export function constant(text: string, type: Type): Value {
  return { sql: sql`${text}::${sqlType(type)}`, type, neverNull: true };
}

/** The result of an operation that gives null exactly when one of its operands is null. */
export function derived(result: Sql, type: Type, ...operands: readonly Value[]): Value {
  return {
    sql: result,
    type,
    neverNull: operands.every(({ neverNull }) => neverNull),
    varies: operands.some(({ varies }) => varies),
  };
}

export function truth(test: Sql): Value {
  return { sql: test, type: 'trueFalse', neverNull: true };
}

export function orElse(value: Value, whenNull: Value): Value {
  if (value.neverNull) return value;
  return { sql: sql`coalesce(${value.sql}, ${whenNull.sql})`, type: value.type, neverNull: whenNull.neverNull };
}

/** Text is ordered by code point, whatever the server's locale. */
export function ordered(value: Sql, type: Type): Sql {
  return type === 'string' ? sql`(${value} collate "C")` : value;
}
