import { sql, type Sql } from '../../platform/sql.js';
import { convert } from '../emit/conversion.js';
import { arrayOf, convertList, element, sorted, unnested, type List } from '../emit/list.js';
import { ordered, type Value } from '../emit/value.js';
import { joinTypes, numberType, type Type } from '../types.js';
import type { ArgumentTypes, Call, FunctionDefinition, Parameter } from './definition.js';

const LIST: Parameter = { name: 'list', takes: 'list' };
const POSITION: Parameter = { name: 'position', takes: 'wholeNumber' };
const VALUE: Parameter = { name: 'value', takes: 'item' };

const elementType = ([list = []]: ArgumentTypes): Type => joinTypes(list);
const REARRANGES = { group: 'Lists', forms: [[LIST]], gives: 'list', type: elementType } as const;
const COMPARES = { ...REARRANGES, forms: [[LIST, { name: 'other', takes: 'list' }]] } as const;
const CHANGES = {
  group: 'Lists',
  gives: 'list',
  changesVariable: true,
  type: (types: ArgumentTypes): Type => joinTypes([...(types[0] ?? []), ...(types.at(-1) ?? [])]),
} as const;

function selected(list: List, clauses: Sql): Value {
  return { sql: sql`array(select listed.value from ${unnested(list)} ${clauses})`, type: list.type };
}

function position(call: Call): Sql {
  return call.value(1, numberType(...(call.types[1] ?? []))).sql;
}

/** The type in which the arguments' values are compared. As with `==`, a Date meets a Datetime by its day. */
function comparedAs(call: Call): Type {
  const type = joinTypes(call.types.flat());
  return type === 'datetime' && call.types.flat().includes('date') ? 'date' : type;
}

function amongOthers(call: Call, wanted: boolean): Value {
  const type = comparedAs(call);
  const list = call.list(0);
  const others = ordered(call.emitter.share(arrayOf(convertList(call.list(1), type))).sql, type);
  const value = convert({ sql: sql`listed.value`, type: list.type }, type).sql;
  // `in` is hashed, but never finds a null.
  const isAmong = sql`case when listed.value is null then array_position(${others}, null) is not null
    else (${ordered(value, type)} in (select unnest(${others}))) is true end`;
  return selected(list, sql`where ${isAmong} = ${wanted} order by listed.place`);
}

export const LIST_BUILDING: readonly FunctionDefinition[] = [
  {
    ...REARRANGES,
    name: 'distinct',
    help: 'Gives the list without its repeats. Each value stays where it first appears.',
    example: { expression: 'listToString(distinct(["b", "a", "b"]))', result: 'b,a' },
    sql: (call) => selected(call.list(0), sql`group by listed.value order by min(listed.place)`),
  },
  {
    ...REARRANGES,
    name: 'sort',
    help: 'Gives the list in rising order, with nulls last.',
    example: { expression: 'listToString(sort([30, 4, 12]))', result: '4,12,30' },
    sql: (call) => selected(call.list(0), sql`order by ${sorted(call.type, sql`asc`)}, listed.place`),
  },
  {
    ...REARRANGES,
    name: 'reverse',
    help: 'Gives the list from its last value to its first.',
    example: { expression: 'listToString(reverse([1, 2, 3]))', result: '3,2,1' },
    sql: (call) => selected(call.list(0), sql`order by listed.place desc`),
  },
  {
    name: 'getElement',
    group: 'Lists',
    forms: [[LIST, POSITION]],
    help: 'Gives the value at a position, counted from 1, as list[position] does. Outside the list it gives null.',
    example: { expression: 'getElement(["a", "b", "c"], 2)', result: 'b' },
    type: elementType,
    sql: (call) => element(call.list(0), position(call)),
  },
  {
    ...CHANGES,
    name: 'addElement',
    forms: [[LIST, VALUE]],
    help: 'Gives the list with one more value at its end. A variable given as the list is changed too.',
    example: { expression: 'do(addElement($seen, "a"), addElement($seen, "b"), listToString($seen))', result: 'a,b' },
    sql: (call): Value => {
      const { type } = call;
      return { sql: sql`array_append(${convertList(call.list(0), type).array()}, ${call.value(1, type).sql})`, type };
    },
  },
  {
    ...CHANGES,
    name: 'setElement',
    forms: [[LIST, POSITION, VALUE]],
    help: 'Gives the list with the value at that position, after nulls if the list was shorter. A variable given as the list is changed too.',
    example: { expression: 'listToString(setElement([1, 2, 3], 2, 20))', result: '1,20,3' },
    sql: (call): Value => {
      const { type } = call;
      const list = convertList(call.list(0), type).array();
      return { sql: sql`millrace.with_element(${list}, ${position(call)}, ${call.value(2, type).sql})`, type };
    },
  },
  {
    name: 'listContains',
    group: 'Lists',
    forms: [[LIST, VALUE]],
    help: "Gives the value's first position in the list, or 0, which counts as false, if it is not there.",
    example: { expression: 'listContains(["EUR", "GBP"], "GBP")', result: '2' },
    type: () => 'integer',
    sql: (call): Value => {
      const type = comparedAs(call);
      const found = sql`array_position(${convertList(call.list(0), type).array()}, ${ordered(call.value(1, type).sql, type)})`;
      return { sql: sql`coalesce(${found}, 0)::bigint`, type: 'integer', neverNull: true };
    },
  },
  {
    name: 'listToString',
    group: 'Lists',
    forms: [[LIST], [LIST, { name: 'separator', takes: 'value' }]],
    help: 'Joins the values into one text, with commas between them unless a separator is given. A null is empty.',
    example: { expression: 'listToString(["a", "b"], " or ")', result: 'a or b' },
    type: () => 'string',
    sql: (call): Value => {
      const texts = convertList(call.list(0), 'string').array();
      const separator = call.types.length > 1 ? call.value(1, 'string').sql : ',';
      return { sql: sql`array_to_string(coalesce(${texts}, '{}'), ${separator}, '')`, type: 'string' };
    },
  },
  {
    ...COMPARES,
    name: 'included',
    help: "Gives the list's values that are also in the other list, in order and with their repeats.",
    example: { expression: 'listToString(included([1, 2, 3], [3, 1]))', result: '1,3' },
    sql: (call) => amongOthers(call, true),
  },
  {
    ...COMPARES,
    name: 'excluded',
    help: "Gives the list's values that are not in the other list, in order and with their repeats.",
    example: { expression: 'listToString(excluded([1, 2, 3], [3]))', result: '1,2' },
    sql: (call) => amongOthers(call, false),
  },
];
