import { identifier, join, sql, type Sql } from '../../../platform/sql.js';
import { unavailable, type Base } from './base.js';
import { allOf, over } from './clauses.js';
import { Columns, type Names } from './columns.js';
import type { Pulled } from './pulled.js';

/** Every combination of the pipes' records that agree on their keys. The last pipe's change fastest. */
export function cartesianBase(pulled: Pulled, names: Names, isProbing = false): Base {
  const columns = new Columns(names, 'set');
  const on = (position: number, value: Sql): Sql => sql`${identifier(`pipe${position}`)}.${value}`;
  const keys = [...pulled.round, ...pulled.keys()];
  const order = [
    ...keys.map((key) => on(0, key)),
    ...pulled.pipes.flatMap(({ reader }, position) =>
      [...pulled.sortKeys(reader), sql`_source`].map((key) => on(position, key)),
    ),
  ];
  const numbered = sql`row_number() ${over([], order)}`;
  const combined = (selected: readonly Sql[]): Sql => {
    const sides = pulled.branches().map((branch, position) => sql`(${branch}) ${identifier(`pipe${position}`)}`);
    const agree = sides.slice(1).flatMap((_, before) => keys.map((key) => sql`${on(before + 1, key)} = ${on(0, key)}`));
    return sql`select ${numbered} as _position, ${join(selected)} from ${join(sides)} where ${allOf(agree)}`;
  };
  return {
    partition: [],
    hasSource: true,
    relation: () => combined([sql`${isProbing ? numbered : on(0, sql`_source`)} as _source`, ...columns.selected]),
    placesOf: (source): Sql => {
      const places = sql`array[${join(pulled.pipes.map((_, side) => on(side, sql`_source`)))}] as places`;
      return sql`select unnest(places) from (${combined([places])}) combined where _position = ${source}`;
    },
    value: (sources): Sql => {
      const [position = unavailable()] = pulled.positionsOf(sources.map(({ pipeId }) => pipeId));
      return columns.add(on(position, pulled.column(sources)));
    },
    recordCount: () => sql`1::bigint`,
    internal: (name) => columns.add(on(0, pulled.internal(name))),
    list: unavailable,
    key: unavailable,
    setCount: unavailable,
  };
}
