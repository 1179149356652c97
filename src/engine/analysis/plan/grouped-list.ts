import type { BoundList } from '../../../expression/bindings.js';
import { emitFailure } from '../../../expression/index.js';
import { sql, type Sql } from '../../../platform/sql.js';
import { storageType, type ValueType } from '../../../platform/value-type.js';
import { clause, forKey } from './clauses.js';

export interface Grouping {
  /** The list's name in a message, such as `pay.Amount`. */
  readonly label: string;
  readonly valueType: ValueType;
  /** The value on each record of the group. */
  readonly value: Sql;
  readonly keys: readonly Sql[];
  readonly order: () => readonly Sql[];
  readonly count: () => Sql;
  /** Adds an aggregate over the group's records to the statement, and gives its column. Of one record it is `alone`. */
  readonly add: (aggregate: Sql, alone?: Sql) => Sql;
  /** Narrows an aggregate to the list's own records, where the group has others too. */
  readonly own?: (aggregate: Sql) => Sql;
}

/** A list whose values are the rows of a SQL group, so that a sum is an aggregate and no array is built for it. */
export function groupedList({
  label,
  valueType,
  value,
  keys,
  order,
  count,
  add,
  own = (aggregate): Sql => aggregate,
}: Grouping): BoundList & Required<Pick<BoundList, 'pick'>> {
  const array = (): Sql => own(sql`array_agg(${value} ${clause(sql`order by`, order())})`);
  const several = (): Sql => {
    const advice = ', where one value is needed. Use sum, min, max or first to say which.';
    return sql`concat(${`${label} has `}, ${count()}, ' values', ${forKey(keys)}, ${advice})`;
  };
  return {
    count,
    several,
    aggregate: (call) => add(own(call(value))),
    array: () => add(array(), sql`array[${value}]`),
    pick: (place) =>
      add(
        sql`(${array()})[${place === 'last' ? own(sql`count(*)`) : place}]`,
        place === 'last' || place === 1 ? value : undefined,
      ),
    only: (): Sql => {
      const single = add(own(valueType.type === 'trueFalse' ? sql`bool_or(${value})` : sql`min(${value})`), value);
      return sql`(case when ${count()} > 1 then ${emitFailure(several(), storageType(valueType))} else ${single} end)`;
    },
  };
}
