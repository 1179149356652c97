import { join, sql, type Sql } from '../../platform/sql.js';
import type { BoundList } from '../bindings.js';
import { sqlType, type Type } from '../types.js';
import { convert } from './conversion.js';
import { emitFailure } from './failure.js';
import { needsTag } from './tagged.js';
import { nullOf, ordered, type Value } from './value.js';

/** A list in whichever form is cheapest to read. Each method writes the list's SQL again. */
export interface List {
  readonly type: Type;
  /** How many values, nulls included. Never null. */
  count(): Sql;
  /** The result of a SQL aggregate over the values, which `call` writes and which `gives` can hold. */
  aggregate(call: (value: Sql) => Sql, gives: Type): Sql;
  /** Null or empty where there are no values. */
  array(): Sql;
  /** The values one by one, where they are few and written out, so that they need no array. */
  readonly items?: readonly Value[];
  /** Where it is a range, its start. */
  readonly first?: Value;
  /** Where it is a pipe's. */
  readonly piped?: Pick<BoundList, 'only' | 'several' | 'at' | 'pick' | 'isShort' | 'values'>;
}

/** Longer lists would make PostgreSQL's expression too deep. */
const MAX_INLINE_ITEMS = 50;
const MAX_SUBSCRIPT = 2 ** 31 - 1;

export function boundList(list: BoundList, type: Type): List {
  return {
    type,
    piped: list,
    count: () => list.count(),
    aggregate: (call) => list.aggregate(call),
    array: () => list.array(),
  };
}

export function arrayList(array: () => Sql, type: Type): List {
  return {
    type,
    array,
    count: () => sql`coalesce(cardinality(${array()}), 0)`,
    aggregate: (call) => sql`(select ${call(sql`listed.value`)} from unnest(${array()}) as listed (value))`,
  };
}

export function itemList(items: readonly Value[], type: Type): List {
  const array = items.length > 0 ? sql`array[${join(items.map((item) => item.sql))}]` : sql`'{}'::${sqlType(type)}[]`;
  const list: List = { ...arrayList(() => array, type), count: () => sql`${items.length}` };
  return items.length <= MAX_INLINE_ITEMS ? { ...list, items } : list;
}

/** For what skips nulls: the values one by one, where they are few. */
export function spelledOut({ items, piped, type }: List): readonly Value[] | undefined {
  return items ?? piped?.values?.().map((value) => ({ sql: sql`(${value})`, type, varies: true }));
}

/** Null is the empty list. A tagged value may turn out to be a list. */
export function listOfOne(value: Value): List {
  if (value.type === 'any') return arrayList(() => sql`millrace.tagged_elements(${value.sql})`, 'any');
  return {
    ...arrayList(() => sql`nullif(array_remove(array[${value.sql}], null), '{}')`, value.type),
    items: [value],
    count: () => sql`(${value.sql} is not null)::integer`,
  };
}

export function arrayOf(list: List): Value {
  return { sql: sql`(${list.array()})::${sqlType(list.type)}[]`, type: list.type, isArray: true };
}

/** For a `from` clause: `listed.value`, and `listed.place` from 1. */
export function unnested(list: List): Sql {
  return sql`unnest(${list.array()}) with ordinality as listed (value, place)`;
}

/** Orders by `listed.value`. Of mixed values, numbers come first. */
export function sorted(type: Type, direction: Sql): Sql {
  if (type !== 'any') return sql`${ordered(sql`listed.value`, type)} ${direction}`;
  const number = sql`case when millrace.tagged_family(listed.value) = 'number' then millrace.untagged(listed.value, 'number')::numeric end`;
  return sql`${number} ${direction}, millrace.tagged_text(listed.value) collate "C" ${direction}`;
}

const CASTS_EXACTLY: readonly Type[] = ['null', 'integer', 'wideInteger', 'decimal'];

export function convertList(list: List, type: Type): List {
  if (list.type === type) return list;
  if (list.type === 'null' || (CASTS_EXACTLY.includes(list.type) && CASTS_EXACTLY.includes(type))) {
    return arrayList(() => sql`(${list.array()})::${sqlType(type)}[]`, type);
  }
  const value = convert({ sql: sql`listed.value`, type: list.type }, type).sql;
  const converted = sql`array(select ${value} from unnest(whole.list) with ordinality as listed (value, place) order by listed.place)`;
  return arrayList(
    () => sql`(select ${converted} from (select ${list.array()}) as whole (list) where whole.list is not null)`,
    type,
  );
}

/** The whole list as one tagged value. */
export function taggedList(list: List): Value {
  return { sql: sql`to_jsonb(${(needsTag(list.type) ? convertList(list, 'any') : list).array()})`, type: 'any' };
}

/** The only value; null if there is none. With several it fails. */
export function only(list: List): Value {
  const { type, items, piped } = list;
  if (piped) return { sql: sql`(${piped.only()})`, type, varies: true };
  if (items && items.length <= 1) return items[0] ?? nullOf(type);
  const failure = emitFailure(sql`millrace.several_values(${taggedList(list).sql})`, sqlType(type));
  return { sql: sql`case when ${list.count()} > 1 then ${failure} else (${list.array()})[1] end`, type };
}

/** Outside the list, and at a null position, it is null. */
export function element(list: List, position: Sql): Value {
  const subscript = sql`least(greatest(${position}, 0), ${MAX_SUBSCRIPT})::integer`;
  if (list.piped?.at) return { sql: sql`(${list.piped.at(subscript)})`, type: list.type, varies: true };
  return { sql: sql`((${list.array()})[${subscript}])`, type: list.type };
}

export function elementAt(list: List, place: number | 'last'): Value {
  if (list.piped?.pick) return { sql: sql`(${list.piped.pick(place)})`, type: list.type, varies: true };
  return element(list, place === 'last' ? list.count() : sql`${place}`);
}

/** `call` is given each value as `from`, and its result is taken as `to`. */
export function aggregate(list: List, call: (value: Sql) => Sql, from: Type, to: Type = from): Value {
  const result = list.aggregate((value) => call(convert({ sql: sql`(${value})`, type: list.type }, from).sql), to);
  return { sql: sql`(${result})::${sqlType(to)}`, type: to, varies: true };
}
