import { emitQuotient } from '../../expression/index.js';
import { identifier, sql, type Sql } from '../../platform/sql.js';
import type { ValueType } from '../../platform/value-type.js';
import { AGGREGATES } from '../analysis/aggregates.js';
import type { AggregateFunction } from '../model.js';

/**
 * An aggregate in two steps: over the records into `cells`, and over those into totals and Other. The first step is a
 * plain `group by`, which PostgreSQL runs in parallel. `grouping sets` over the records would not be.
 */
export interface Measure {
  /** Selected in `cells`. */
  readonly parts: readonly { readonly value: Sql; readonly name: Sql }[];
  /** What `cells` must also be grouped by. */
  readonly keys: readonly Sql[];
  /** An aggregate over `cells`. */
  readonly combined: Sql;
}

export function measureOf(aggregate: AggregateFunction, source: Sql, of: ValueType, position: number): Measure {
  const [part, count] = [identifier(`part${position}`), identifier(`count${position}`)];
  const [sum, counted] = [
    { value: AGGREGATES.sum.sql(source, of, sql``), name: part },
    { value: sql`count(${source})`, name: count },
  ];
  const isFloat = of.type === 'float';
  switch (aggregate) {
    case 'count':
      return { parts: [counted], keys: [], combined: sql`coalesce(sum(${count}), 0)` };
    case 'distinct':
      return { parts: [{ value: source, name: part }], keys: [source], combined: sql`count(distinct ${part})` };
    case 'average':
      return {
        parts: [sum, counted],
        keys: [],
        combined: emitQuotient(sql`sum(${part})`, sql`sum(${count})`, isFloat),
      };
    case 'percent': {
      const whole = sql`(select nullif(sum(${part}), 0) from cells)`;
      return { parts: [sum], keys: [], combined: emitQuotient(sql`(100 * sum(${part}))`, whole, isFloat) };
    }
    case 'sum':
    case 'minimum':
    case 'maximum': {
      const over = (value: Sql): Sql => AGGREGATES[aggregate].sql(value, of, sql``);
      return { parts: [{ value: over(source), name: part }], keys: [], combined: over(part) };
    }
  }
}
