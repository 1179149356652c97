import { sql, type Sql } from '../../../platform/sql.js';
import { filterSql } from '../../filter/filter-sql.js';
import { conditionsOf, type Condition } from '../../filter/filter.js';
import type { Operand } from '../../filter/operand.js';
import { column } from '../../storage/physical.js';
import { groupIds } from '../pipe-attributes.js';
import { over } from './clauses.js';
import type { PipeReader } from './pipe-reader.js';

/** The one record of each group that comes nearest to a value without passing it, such as the price on a day. */
export interface Nearest {
  /** Each has `_nearer`: the value of the one before it in the pipe's order. */
  candidates(): Sql;
  readonly test: Sql;
}

const TOWARDS = { lessThan: true, lessThanOrEqual: true, greaterThan: false, greaterThanOrEqual: false };

/**
 * For a look-up that keeps the first record within one bound on its first sort attribute. That is the record which is
 * within the bound while the one before it is not, so no record's matches need be sorted.
 */
export function nearestOf(
  reader: PipeReader,
  isPerRecord: (condition: Condition) => boolean,
  operand: (condition: Condition) => Operand,
): Nearest | undefined {
  const { pipe } = reader;
  const [[bound, ...others], [first]] = [conditionsOf(pipe.filter).filter(isPerRecord), pipe.sort];
  if (!bound || !first || others.length > 0 || pipe.maxPerGroup !== 1 || pipe.aggregates.length > 0) return undefined;
  if (pipe.filter?.match !== 'all' || !pipe.filter.terms.includes(bound) || bound.ignoreCase) return undefined;
  const descending = (TOWARDS as Partial<Record<string, boolean>>)[bound.comparator];
  if (first.attributeId !== bound.attributeId || first.descending !== descending) return undefined;

  const rest = reader.filter(operand, { match: 'all', terms: pipe.filter.terms.filter((term) => term !== bound) });
  const [sorted, limit] = [reader.attribute(bound.attributeId), operand(bound)];
  const isWithin = (value: Sql): Sql =>
    filterSql(
      { match: 'all', terms: [bound] },
      { attribute: () => ({ ...sorted, sql: value }), expression: () => limit },
    );
  const before = sql`lag(${sorted.sql}) ${over(groupIds(pipe).map(column), [...reader.sortKeys(), sql`_place`])}`;
  return {
    candidates: () => sql`(select *, ${before} as _nearer from ${reader.relation()} where ${rest}) nearest`,
    test: sql`${isWithin(sorted.sql)} and (${isWithin(sql`_nearer`)}) is not true`,
  };
}
