import type { TypedSql } from '../../expression/index.js';
import { join, sql, type Sql } from '../../platform/sql.js';
import { isText, type ScalarType } from '../../platform/value-type.js';
import { indexedValue } from '../storage/indexed-value.js';
import { COMPARATORS, type Comparator } from './comparators.js';
import type { Condition, Filter } from './filter.js';
import { readLiteral } from './literal.js';
import type { Operand } from './operand.js';

export interface BoundAttribute {
  readonly sql: Sql;
  readonly type: ScalarType;
  /** It is the stored column of an Indexed attribute. */
  readonly isIndexed?: boolean;
}

export interface FilterBindings {
  attribute(attributeId: number): BoundAttribute;
  expression(condition: Condition): Operand;
}

/** A checked filter as a SQL condition. A group with no terms lets everything pass. */
export function filterSql(filter: Filter | null, bindings: FilterBindings): Sql {
  if (!filter || filter.terms.length === 0) return sql`true`;
  const terms = filter.terms.map((term) =>
    'terms' in term ? filterSql(term, bindings) : conditionSql(term, bindings),
  );
  return sql`(${join(terms, filter.match === 'all' ? sql`) and (` : sql`) or (`)})`;
}

function conditionSql(condition: Condition, bindings: FilterBindings): Sql {
  const comparator: Comparator = COMPARATORS[condition.comparator];
  const value = bindings.attribute(condition.attributeId);
  const given: Operand[] =
    condition.expression === null
      ? condition.values.map((text) => checkedLiteral(text, value.type))
      : [bindings.expression(condition)];
  const operands = comparator.takes === 'many' ? asArrays(given) : given;
  if (condition.ignoreCase) return comparator.test(folded(value), ...operands.map(folded));
  const test = comparator.test(value, ...operands);
  if (value.isIndexed && value.type === 'datetime')
    return join([test, ...aroundDays(value, condition, given)], sql` and `);
  const seeks = value.isIndexed && isText(value.type) && ['equals', 'in'].includes(condition.comparator);
  return seeks && !given.some(({ isList }) => isList) ? sql`${test} and ${indexedAmong(value, given)}` : test;
}

/** A moment's day is not in its index, so bounds are added. A day's slack covers any change of the clocks. */
function aroundDays({ sql: moment }: BoundAttribute, { comparator }: Condition, operands: readonly Operand[]): Sql[] {
  const [first, last] = [operands[0], operands.at(-1)];
  const hasBoth = comparator === 'equals' || comparator === 'between';
  return [
    first?.type === 'date' && (hasBoth || comparator.startsWith('greater')) && sql`${moment} >= (${first.sql}) - 1`,
    last?.type === 'date' && (hasBoth || comparator.startsWith('less')) && sql`${moment} < (${last.sql}) + 2`,
  ].filter((bound) => bound !== false);
}

/** Text is indexed by its start, so the index serves only a test of that. */
function indexedAmong(value: BoundAttribute, operands: readonly Operand[]): Sql {
  return sql`${indexedValue(value.sql, value)} in (${join(operands.map((each) => indexedValue(each.sql, value)))})`;
}

/** One for each type: a chain of thousands of comparisons would be tried one by one, and an array is hashed. */
function asArrays(operands: readonly Operand[]): readonly Operand[] {
  if (operands.some(({ isList }) => isList)) return operands;
  return [...new Set(operands.map(({ type }) => type))].map((type) => {
    const values = operands.flatMap((each) => (each.type === type ? each.sql : []));
    return { sql: sql`array[${join(values)}]`, type, isList: true };
  });
}

function checkedLiteral(text: string, against: ScalarType): TypedSql {
  const literal = readLiteral(text, against);
  if ('reason' in literal) throw new Error(`An unchecked literal: ${text}`);
  return literal;
}

/** Under "C", only ASCII letters would change case. */
function folded({ sql: text, isList }: Operand): TypedSql {
  const lower = (value: Sql): Sql => sql`(lower((${value})::text collate "und-x-icu") collate "C")`;
  return {
    sql: isList ? sql`array(select ${lower(sql`each`)} from unnest(${text}) each)` : lower(text),
    type: 'string',
  };
}
