import { emitComparison, emitMembership, type TypedSql } from '../../expression/index.js';
import { join, sql, type Sql } from '../../platform/sql.js';

export interface Comparator {
  readonly label: string;
  readonly takes: 'nothing' | 'one' | 'two' | 'many';
  readonly textOnly?: true;
  /** True where the record passes; false or null where it does not. One that takes many is given arrays. */
  readonly test: (value: TypedSql, ...operands: TypedSql[]) => Sql;
}

function comparing(label: string, operator: Parameters<typeof emitComparison>[0]): Comparator {
  return { label, takes: 'one', test: (value, operand) => emitComparison(operator, value, operand) };
}

function onText(label: string, test: (value: Sql, operand: Sql) => Sql): Comparator {
  return { label, takes: 'one', textOnly: true, test: (value, operand) => test(value.sql, operand.sql) };
}

/** The negative comparators keep nulls. */
function negated(label: string, positive: Comparator): Comparator {
  return { ...positive, label, test: (...values) => sql`(${positive.test(...values)}) is not true` };
}

const equals = comparing('equals', '==');
const isIn: Comparator = {
  label: 'is one of',
  takes: 'many',
  test: (value, ...arrays) =>
    join(
      arrays.map((array) => emitMembership(value, array)),
      sql` or `,
    ),
};
const between: Comparator = {
  label: 'is between',
  takes: 'two',
  test: (value, low, high) => sql`(${emitComparison('>=', value, low)}) and (${emitComparison('<=', value, high)})`,
};
const isNull: Comparator = { label: 'is null', takes: 'nothing', test: (value) => sql`${value.sql} is null` };
const contains = onText('contains', (value, part) => sql`strpos(${value}, ${part}) > 0`);
const startsWith = onText('starts with', (value, start) => sql`starts_with(${value}, ${start})`);
const endsWith = onText('ends with', (value, end) => sql`right(${value}, length(${end})) = ${end}`);

export const COMPARATORS = {
  equals,
  notEquals: negated('does not equal', equals),
  lessThan: comparing('is less than', '<'),
  lessThanOrEqual: comparing('is at most', '<='),
  greaterThan: comparing('is greater than', '>'),
  greaterThanOrEqual: comparing('is at least', '>='),
  between,
  in: isIn,
  notIn: negated('is none of', isIn),
  isNull,
  isNotNull: negated('is not null', isNull),
  contains,
  notContains: negated('does not contain', contains),
  startsWith,
  notStartsWith: negated('does not start with', startsWith),
  endsWith,
  notEndsWith: negated('does not end with', endsWith),
  // No escape character: a backslash in a path or a reference is only a backslash.
  like: onText('is like', (value, pattern) => sql`${value} like ${pattern} escape ''`),
} satisfies Record<string, Comparator>;

export type ComparatorName = keyof typeof COMPARATORS;
