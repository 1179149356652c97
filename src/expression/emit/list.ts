import { join, sql, type Sql } from '../../platform/sql.js';
import type { BoundList } from '../bindings.js';
import { sqlType, type Type } from '../types.js';
import { convert } from './conversion.js';
import type { Value } from './value.js';

/** A list in whichever form is cheapest to read. Each method writes the list's SQL again. */
export interface List extends Omit<BoundList, 'only'> {
  readonly type: Type;
  /** The values one by one, where they are few and written out, so that they need no array. */
  readonly items?: readonly Value[];
}

/** Longer lists would make PostgreSQL's expression too deep. */
const MAX_INLINE_ITEMS = 50;
const MAX_SUBSCRIPT = 2 ** 31 - 1;

export function boundList(list: BoundList, type: Type): List {
  return { type, count: () => list.count(), aggregate: (call) => list.aggregate(call), array: () => list.array() };
}

/** `array` is null where there are no values. */
export function arrayList(array: () => Sql, type: Type): List {
  return {
    type,
    array,
    count: () => sql`coalesce(cardinality(${array()}), 0)`,
    aggregate: (call) => sql`(select ${call(sql`listed.value`)} from unnest(${array()}) as listed (value))`,
  };
}

export function itemList(items: readonly Value[], type: Type): List {
  const array = items.length > 0 ? sql`array[${join(items.map((item) => item.sql))}]` : sql`null::${sqlType(type)}[]`;
  const list: List = { ...arrayList(() => array, type), count: () => sql`${items.length}` };
  return items.length <= MAX_INLINE_ITEMS ? { ...list, items } : list;
}

/** Null is the empty list. */
export function listOfOne(value: Value): List {
  return {
    ...arrayList(() => sql`nullif(array_remove(array[${value.sql}], null), '{}')`, value.type),
    items: [value],
    count: () => sql`(${value.sql} is not null)::integer`,
  };
}

/** Outside the list, and at a null position, it is null. */
export function element(list: List, position: Sql): Value {
  const subscript = sql`least(greatest(${position}, 0), ${MAX_SUBSCRIPT})::integer`;
  return { sql: sql`((${list.array()})[${subscript}])`, type: list.type };
}

/** `call` is given each value as `from`, and its result is taken as `to`. */
export function aggregate(list: List, call: (value: Sql) => Sql, from: Type, to: Type = from): Value {
  const result = list.aggregate((value) => call(convert({ sql: sql`(${value})`, type: list.type }, from).sql));
  return { sql: sql`(${result})::${sqlType(to)}`, type: to, varies: true };
}
