import type { BoundList } from '../../../expression/bindings.js';
import { join, sql, type Sql } from '../../../platform/sql.js';
import { onlyOf, type Listed, severalIn } from './grouped-list.js';

/** One record, which may be absent. Its value is then null. */
export interface Single {
  readonly value: () => Sql;
  readonly isThere: () => Sql;
}

export function countOf(singles: readonly Pick<Single, 'isThere'>[]): Sql {
  const ones = singles.map(({ isThere }) => sql`(${isThere()})::integer`);
  return sql`(${join(ones, sql` + `)})::bigint`;
}

/** A list that has at most one value from each of its pipes, so that nothing need be grouped for it. */
export function shortList(listed: Listed, singles: readonly Single[]): BoundList {
  const count = (): Sql => countOf(singles);
  const values = (): Sql[] => singles.map(({ value }) => value());
  const array = (): Sql => {
    const each = singles.map(({ value, isThere }) => sql`case when ${isThere()} then array[${value()}] end`);
    return sql`(${join(each, sql` || `)})`;
  };
  const several = (): Sql => severalIn(listed, count());
  const isSingle = singles.length === 1;
  const only = (): Sql => (isSingle ? join(values()) : onlyOf(listed, count(), sql`coalesce(${join(values())})`));
  return {
    count,
    values,
    array,
    several,
    only,
    aggregate: (call) => sql`(select ${call(sql`listed.value`)} from unnest(${array()}) as listed (value))`,
    pick: (place) =>
      isSingle && (place === 1 || place === 'last') ? only() : sql`${array()}[${place === 'last' ? count() : place}]`,
  };
}
