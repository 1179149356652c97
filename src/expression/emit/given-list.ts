import { sql, type Sql } from '../../platform/sql.js';
import { sqlType, type Type } from '../types.js';
import { emitFailure } from './failure.js';
import { boundList, type List } from './list.js';

/**
 * A list whose values are the rows of a query, which gives each value and its place. No subquery here depends on the
 * record, so PostgreSQL computes each once, however many records read it.
 */
export function givenList(query: Sql, type: Type, label: string): List {
  const rows = sql`(${query}) as given (value, place)`;
  const count = (): Sql => sql`(select count(*) from ${rows})`;
  const inOrder = (direction: Sql, skipped: number): Sql =>
    sql`(select given.value from ${rows} order by given.place ${direction} offset ${skipped} limit 1)`;
  const several = (): Sql =>
    sql`concat(${`${label} has `}, ${count()}, ' values, where one value is needed. Use sum, min, max or first to say which.')`;
  return boundList(
    {
      count,
      several,
      aggregate: (call) => sql`(select ${call(sql`given.value`)} from ${rows})`,
      array: () => sql`(select array_agg(given.value order by given.place) from ${rows})`,
      pick: (place) => {
        if (place === 'last') return inOrder(sql`desc`, 0);
        return place < 1 ? sql`null::${sqlType(type)}` : inOrder(sql`asc`, place - 1);
      },
      only: () =>
        sql`case when ${count()} > 1 then ${emitFailure(several(), sqlType(type))} else ${inOrder(sql`asc`, 0)} end`,
    },
    type,
  );
}
