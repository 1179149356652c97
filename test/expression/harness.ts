import type pg from 'pg';
import {
  checkExpression,
  describeFailure,
  emitExpression,
  emitFailure,
  type Bindings,
  type PipeAttribute,
  type Scope,
  type Use,
} from '../../src/expression/index.js';
import { identifier, join, sql, type Sql } from '../../src/platform/sql.js';
import { storageType, type ValueType } from '../../src/platform/value-type.js';

let lastId = 0;
const attributes = (types: Record<string, ValueType['type'] | ValueType>) =>
  Object.entries(types).map(([name, type]) => ({
    id: ++lastId,
    name,
    ...(typeof type === 'string' ? { type } : type),
  }));

/** `in` gives one value and `many` gives lists. */
export const SCOPE = {
  pipes: [
    {
      id: 1,
      name: 'in',
      gives: 'value',
      isPull: true,
      attributes: attributes({
        i: 'integer',
        j: 'integer',
        d: 'decimal',
        e: 'decimal',
        f: 'float',
        wide: { type: 'integer', precision: 38 },
        s: 'string',
        t: 'bigstring',
        b: 'trueFalse',
        day: 'date',
        time: 'datetime',
        'first name': 'string',
      }),
    },
    {
      id: 2,
      name: 'many',
      gives: 'list',
      isPull: false,
      attributes: attributes({ n: 'integer', amount: 'decimal', s: 'string', b: 'trueFalse', f: 'float' }),
    },
  ],
  out: { earlier: attributes({ Net: 'decimal' }), later: attributes({ Gross: 'decimal' }) },
  set: { keys: [{ type: 'string' }] },
  sequences: [{ id: 1, name: 'Tickets' }],
} as const satisfies Scope;

type Cell = string | number | boolean | null;

export interface Given {
  in?: Record<string, Cell>;
  many?: Record<string, Cell>[];
  net?: Cell;
}

export const VALUE: Use = { as: 'value' };

function cell(value: Cell | undefined, type: ValueType) {
  const typed = sql`${value === undefined || value === null ? null : String(value)}::${storageType(type)}`;
  // A server whose locale does not order text by code point.
  return type.type === 'string' ? sql`${typed} collate "en-x-icu"` : typed;
}

function record(pipe: 0 | 1, values: Record<string, Cell> = {}) {
  return join(SCOPE.pipes[pipe].attributes.map((each) => sql`${cell(values[each.name], each)} as ${column(each.id)}`));
}

const column = (id: number) => identifier(`a${id}`);
const columnOf = ([source]: readonly PipeAttribute[]) => column(source!.attributeId);

export function compile(text: string, use: Use = VALUE, given: Given = {}) {
  const { expression, errors } = checkExpression(text, SCOPE, use);
  if (!expression) throw new Error(`${text}: ${errors.map(({ message }) => message).join(' ')}`);
  const defined: Sql[] = [];
  const routines: Sql[] = [];
  const over = (call: Sql) => sql`(select ${call} from many having count(*) > 0)`;
  const count = () => sql`(select count(*) from many)`;
  const bindings: Bindings = {
    value: columnOf,
    list: (sources) => {
      const array = () => over(sql`array_agg(${columnOf(sources)} order by position)`);
      const attribute = SCOPE.pipes[1].attributes.find(({ id }) => id === sources[0]!.attributeId)!;
      const failure = emitFailure(sql`'many has ' || ${count()} || ' records'`, storageType(attribute));
      return {
        count,
        several: () => sql`'many has ' || ${count()} || ' records'`,
        array,
        aggregate: (call) => over(call(columnOf(sources))),
        only: () => sql`case when ${count()} > 1 then ${failure} else (${array()})[1] end`,
      };
    },
    recordCount: (pipeId) => (pipeId === 1 ? sql`1` : count()),
    // A constant, as a planner gives for an attribute whose expression is one.
    out: () => cell(given.net, { type: 'decimal' }),
    key: () => sql`'K1'::text`,
    setCount: () => sql`3`,
    internal: (name) =>
      name === '_user.groups' ? sql`array['Editors']` : name === '_user.id' ? sql`7::bigint` : sql`${name}::text`,
    rehearses: false,
    routine: (definition) => {
      const name = identifier('pg_temp', `loop${++lastId}`);
      routines.push(sql`create function ${name} ${definition};`);
      return name;
    },
    perform: (value) => identifier(`d${defined.push(value)}`),
    define: (value) => identifier(`d${defined.push(value)}`),
  };
  return { expression, defined, routines, sql: emitExpression(expression, bindings) };
}

function statement(text: string, use: Use, given: Given) {
  const compiled = compile(text, use, given);
  const records = (given.many ?? []).map((values, index) => sql`select ${index} as position, ${record(1, values)}`);
  const many = join([sql`select 0 as position, ${record(1)} where false`, ...records], sql` union all `);
  const source = compiled.defined.reduce(
    (inner, value, index) => sql`select *, ${value} as ${identifier(`d${index + 1}`)} from (${inner}) layer offset 0`,
    sql`select ${record(0, given.in)} offset 0`,
  );
  return sql`
    set local plan_cache_mode = force_generic_plan; ${join(compiled.routines, sql` `)}
    with many as materialized (${many})
    select result::text, pg_typeof(result)::text as type
    from (select ${compiled.sql} as result from (${source}) source offset 0) computed`;
}

/** Gives the result as text, or `fails: ` and the cause. */
export function evaluator(pool: pg.Pool) {
  let sequence: Promise<unknown> | undefined;
  const typed = async (text: string, given: Given = {}, use: Use = VALUE) => {
    await (sequence ??= pool.query('create sequence if not exists millrace_data.q1'));
    try {
      const results = (await pool.query(statement(text, use, given).text)) as unknown as pg.QueryResult[];
      return results.at(-1)!.rows[0] as { result: string | null; type: string };
    } catch (error) {
      const cause = describeFailure(error);
      if (cause === null) throw error;
      return { result: `fails: ${cause}`, type: null };
    }
  };
  return { typed, evaluate: async (...args: Parameters<typeof typed>) => (await typed(...args)).result };
}
