import { emitQuotient } from '../../expression/index.js';
import { sql, type Sql } from '../../platform/sql.js';
import type { ValueType } from '../../platform/value-type.js';
import type { AggregateFunction } from '../model.js';

interface Aggregate {
  readonly needsNumber?: true;
  type(of: ValueType): ValueType;
  /** `whole` is the window of all the groups. */
  sql(value: Sql, of: ValueType, whole: Sql): Sql;
}

const count = (): ValueType => ({ type: 'integer' });
const fraction = ({ type }: ValueType): ValueType => ({ type: type === 'float' ? 'float' : 'decimal' });
const same = ({ type, precision }: ValueType): ValueType => ({ type, precision });

export const AGGREGATES: Record<AggregateFunction, Aggregate> = {
  count: { type: count, sql: (value) => sql`count(${value})` },
  distinct: { type: count, sql: (value) => sql`count(distinct ${value})` },
  sum: {
    needsNumber: true,
    type: ({ type }) => ({ type, precision: type === 'integer' ? 38 : null }),
    sql: (value) => sql`sum(${value})`,
  },
  average: {
    needsNumber: true,
    type: fraction,
    sql: (value, { type }) => emitQuotient(sql`sum(${value})`, sql`count(${value})`, type === 'float'),
  },
  minimum: {
    type: same,
    sql: (value, { type }) => (type === 'trueFalse' ? sql`bool_and(${value})` : sql`min(${value})`),
  },
  maximum: {
    type: same,
    sql: (value, { type }) => (type === 'trueFalse' ? sql`bool_or(${value})` : sql`max(${value})`),
  },
  percent: {
    needsNumber: true,
    type: fraction,
    sql: (value, { type }, whole) =>
      emitQuotient(sql`(100 * sum(${value}))`, sql`nullif(sum(sum(${value})) over (${whole}), 0)`, type === 'float'),
  },
};
