import type { BoundList } from '../../../expression/bindings.js';
import { emitFailure } from '../../../expression/index.js';
import { sql, type Sql } from '../../../platform/sql.js';
import { storageType, type ValueType } from '../../../platform/value-type.js';
import { clause, forKey } from './clauses.js';

export interface Listed {
  /** The list's name in a message, such as `pay.Amount`. */
  readonly label: string;
  readonly valueType: ValueType;
  readonly keys: readonly Sql[];
}

export interface Grouping extends Listed {
  /** The value on each record of the group. */
  readonly value: Sql;
  readonly order: () => readonly Sql[];
  readonly count: () => Sql;
  /** Adds an aggregate over the group's records to the statement, and gives its column. */
  readonly add: (aggregate: Sql) => Sql;
  /** Narrows an aggregate to the list's own records, where the group has others too. */
  readonly own?: (aggregate: Sql) => Sql;
}

/** A list whose values are the rows of a SQL group, so that a sum is an aggregate and no array is built for it. */
export function groupedList(grouping: Grouping): BoundList & Required<Pick<BoundList, 'pick'>> {
  const { valueType, value, order, count, add, own = (aggregate): Sql => aggregate } = grouping;
  const array = (): Sql => own(sql`array_agg(${value} ${clause(sql`order by`, order())})`);
  const single = (): Sql => add(own(valueType.type === 'trueFalse' ? sql`bool_or(${value})` : sql`min(${value})`));
  return {
    count,
    several: () => severalIn(grouping, count()),
    aggregate: (call) => add(own(call(value))),
    array: () => add(array()),
    pick: (place) => add(sql`(${array()})[${place === 'last' ? own(sql`count(*)`) : place}]`),
    only: () => onlyOf(grouping, count(), single()),
  };
}

export function severalIn({ label, keys }: Listed, count: Sql): Sql {
  const advice = ', where one value is needed. Use sum, min, max or first to say which.';
  return sql`concat(${`${label} has `}, ${count}, ' values', ${forKey(keys)}, ${advice})`;
}

export function onlyOf(listed: Listed, count: Sql, single: Sql): Sql {
  const failure = emitFailure(severalIn(listed, count), storageType(listed.valueType));
  return sql`(case when ${count} > 1 then ${failure} else ${single} end)`;
}
