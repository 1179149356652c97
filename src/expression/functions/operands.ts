import { sql, type Sql } from '../../platform/sql.js';
import { emitFailure } from '../emit/failure.js';
import type { Value } from '../emit/value.js';
import { problemWith } from '../patterns/problem.js';
import { isWhole, numberType, sqlType, type Type } from '../types.js';
import type { Call, Literals, Objection, Parameter } from './definition.js';

/** Any value will do where text is wanted: it is written as `+` writes it. */
export const textParameter = (name: string): Parameter => ({ name, takes: 'value' });
export const numberParameter = (name: string): Parameter => ({ name, takes: 'number' });
export const PATTERN: Parameter = { name: 'pattern', takes: 'pattern' };

/** Has one collation, so that texts from anywhere can meet. */
export function textAt(call: Call, index: number): Value {
  const value = call.value(index, 'string');
  return { ...value, sql: sql`(${value.sql} collate "C")` };
}

/** A number that must be whole. A Decimal is let in, since `toNumber` and `/` give one, and fails if it has a fraction. */
export function wholeAt(call: Call, index: number): Value {
  const type = numberType(...(call.types[index] ?? []));
  if (isWhole(type)) return call.value(index, type);
  const number = call.emitter.share(call.value(index, 'decimal'));
  const message = sql`${number.sql}::text || ' is not a whole number: use round or toInteger'`;
  return unless(sql`${number.sql} <> trunc(${number.sql})`, message, { ...number, type: 'wideInteger' });
}

/** Longer than any text, and small enough to add to. */
const MOST_CHARACTERS = 2 ** 30;

/** A count or position of characters, as an `integer` of at least `least`. SQL's GREATEST would lose a null. */
export function bounded(number: Value, least: number): Value {
  const [larger, smaller] =
    number.type === 'integer' ? [sql`int8larger`, sql`int8smaller`] : [sql`numeric_larger`, sql`numeric_smaller`];
  return { ...number, sql: sql`${smaller}(${larger}(${number.sql}, ${least}), ${MOST_CHARACTERS})::integer` };
}

/** Where `test` is made of constants, the planner drops the arm that is not taken without computing it. */
export function unless(test: Sql, message: Sql, result: Value): Value {
  const failure = emitFailure(message, sqlType(result.type));
  return { ...result, sql: sql`case when ${test} then ${failure} else ${result.sql} end` };
}

/** For a result that can be null though its operands are not. */
export function nullable(result: Sql, type: Type): Value {
  return { sql: result, type };
}

export function patternObjection(
  literals: Literals,
  argument: number,
  read: (pattern: string) => unknown,
): Objection | undefined {
  const pattern = literals[argument];
  const message = typeof pattern === 'string' ? problemWith(() => read(pattern)) : undefined;
  return message === undefined ? undefined : { argument, message };
}
