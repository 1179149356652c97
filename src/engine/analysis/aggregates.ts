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
/** Floats are added as Decimals, as in an expression, so that their order makes no difference. */
const total = (value: Sql, { type }: ValueType): Sql =>
  type === 'float' ? sql`sum((${value})::text::numeric)` : sql`sum(${value})`;
const typed = (exact: Sql, { type }: ValueType): Sql => (type === 'float' ? sql`(${exact})::float8` : exact);

export const AGGREGATES: Record<AggregateFunction, Aggregate> = {
  count: { type: count, sql: (value) => sql`count(${value})` },
  distinct: { type: count, sql: (value) => sql`count(distinct ${value})` },
  sum: {
    needsNumber: true,
    type: ({ type }) => ({ type, precision: type === 'integer' ? 38 : null }),
    sql: (value, of) => typed(total(value, of), of),
  },
  average: {
    needsNumber: true,
    type: fraction,
    sql: (value, of) => emitQuotient(typed(total(value, of), of), sql`count(${value})`, of.type === 'float'),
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
    sql: (value, of, whole): Sql => {
      const [part, all] = [sql`(100 * ${total(value, of)})`, sql`nullif(sum(${total(value, of)}) over (${whole}), 0)`];
      return emitQuotient(typed(part, of), typed(all, of), of.type === 'float');
    },
  },
};
