import { join, sql, type Sql } from '../../platform/sql.js';
import { add, divide } from '../emit/arithmetic.js';
import { convert } from '../emit/conversion.js';
import type { Emitter } from '../emit/emitter.js';
import { aggregate, elementAt, sorted, spelledOut, unnested, type List } from '../emit/list.js';
import { nullOf, ordered, type Value } from '../emit/value.js';
import { numberType, type Type } from '../types.js';
import type { ArgumentTypes, Call, FunctionDefinition } from './definition.js';

const OF_A_LIST = { group: 'Lists', forms: [[{ name: 'list', takes: 'list' }]], type: elementType } as const;
const OF_NUMBERS = { group: 'Lists', forms: [[{ name: 'numbers', takes: 'numbers' }]] } as const;

function elementType([list]: ArgumentTypes): Type {
  return list?.[0] ?? 'null';
}

function sum(emitter: Emitter, list: List, type: Type): Value {
  // Added as they are, Floats give a total that depends on their order.
  if (type === 'float') return convert(sum(emitter, list, 'decimal'), type);
  const name = list.piped?.isShort && list.type === 'decimal' ? sql`millrace.short_sum` : sql`sum`;
  const items = spelledOut(list);
  const exact = list.type === 'float' ? 'decimal' : numberType(list.type);
  if (!items) return aggregate(list, (value) => sql`${name}(${value})`, exact, type);
  const terms = items.map((item) => ({ value: convert(item, type) }));
  return terms.length > 0 ? add(emitter, terms, type) : nullOf(type);
}

function average(call: Call): Value {
  const { emitter, type } = call;
  const list = call.list(0);
  const items = spelledOut(list)?.map((item) => emitter.share(item));
  if (items?.length === 0) return nullOf(type);
  const known: Value = items
    ? { sql: sql`num_nonnulls(${join(items.map((item) => item.sql))})`, type: 'integer', neverNull: true }
    : aggregate(list, (value) => sql`count(${value})`, list.type, 'integer');
  // With no values the sum is null, so nothing is divided by zero.
  return divide(sum(emitter, { ...list, items }, type), convert(known, type));
}

function extreme(list: List, names: { items: Sql; values: Sql; truths: Sql; direction: Sql }): Value {
  const { type } = list;
  if (type === 'any') {
    const order = sorted(type, names.direction);
    return {
      sql: sql`(select listed.value from ${unnested(list)} where listed.value is not null order by ${order} limit 1)`,
      type,
    };
  }
  const items = spelledOut(list);
  if (items?.length === 0) return nullOf(type);
  if (items) return { sql: sql`${names.items}(${join(items.map((item) => ordered(item.sql, type)))})`, type };
  const name = type === 'trueFalse' ? names.truths : names.values;
  return aggregate(list, (value) => sql`${name}(${ordered(value, type)})`, type);
}

export const LISTS: readonly FunctionDefinition[] = [
  {
    name: 'countElements',
    group: 'Lists',
    forms: [[{ name: 'listOrPipe', takes: 'listOrRecords' }]],
    help: "Counts a list's values, nulls included, or a pipe's records. Of null it gives 0.",
    example: { expression: 'countElements(["a", _NULL, "c"])', result: '3' },
    type: () => 'integer',
    sql: (call) => call.count(0),
  },
  {
    ...OF_NUMBERS,
    name: 'sum',
    help: 'Adds up the numbers that are not null. With none it gives null.',
    example: { expression: 'sum([10, _NULL, 0.25])', result: '10.25' },
    type: (types) => numberType('wideInteger', elementType(types)),
    sql: (call) => sum(call.emitter, call.list(0), call.type),
  },
  {
    ...OF_NUMBERS,
    name: 'average',
    help: 'Gives the mean of the numbers that are not null. With none it gives null.',
    example: { expression: 'average([3, _NULL, 4])', result: '3.5' },
    type: (types) => numberType('decimal', elementType(types)),
    sql: average,
  },
  {
    ...OF_A_LIST,
    name: 'min',
    help: 'Gives the smallest or earliest value that is not null.',
    example: { expression: 'min([4, _NULL, -2])', result: '-2' },
    sql: (call) =>
      extreme(call.list(0), { items: sql`least`, values: sql`min`, truths: sql`bool_and`, direction: sql`asc` }),
  },
  {
    ...OF_A_LIST,
    name: 'max',
    help: 'Gives the largest or latest value that is not null.',
    example: { expression: 'max(["Pear", "apple"])', result: 'apple' },
    sql: (call) =>
      extreme(call.list(0), { items: sql`greatest`, values: sql`max`, truths: sql`bool_or`, direction: sql`desc` }),
  },
  {
    ...OF_A_LIST,
    name: 'first',
    help: "Gives the first value, even if it is null. A pipe's values come in its sort order.",
    example: { expression: 'first([7, 8, 9])', result: '7' },
    sql: (call): Value => {
      const list = call.list(0);
      return list.items?.[0] ?? elementAt(list, 1);
    },
  },
  {
    ...OF_A_LIST,
    name: 'last',
    help: "Gives the last value, even if it is null. A pipe's values come in its sort order.",
    example: { expression: 'last([7, 8, 9])', result: '9' },
    sql: (call): Value => {
      const list = call.list(0);
      return list.items?.at(-1) ?? elementAt(list, 'last');
    },
  },
];
