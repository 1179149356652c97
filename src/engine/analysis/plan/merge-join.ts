import { emitFailure } from '../../../expression/index.js';
import { identifier, join, sql, type Sql } from '../../../platform/sql.js';
import { unavailable, type Base } from './base.js';
import { allOf, over } from './clauses.js';
import { Columns, type Names } from './columns.js';
import { keptKeys } from './merge.js';
import type { Sets } from './sets.js';
import { countOf, shortList, type Single } from './short-list.js';
import type { Tallies } from './tallies.js';

/**
 * A Merge whose pipes are taken to have each key once. Joining them and sorting the result takes two thirds of the time
 * that grouping does. It gives the same rows as `mergeBase`, or fails where a pipe has a key twice.
 */
export function mergeJoinBase(sets: Sets, names: Names, tallies: Tallies): Base {
  const { pulled, keys, partition, pipeIds } = sets;
  const pipes = pulled.pipes.map(({ reader }) => reader.pipe);
  const columns = new Columns(names, 'set');
  const on = (position: number, name: Sql): Sql => sql`${identifier(`side${position}`)}.${name}`;
  const presence = (position: number): Pick<Single, 'isThere'> => ({
    isThere: () => columns.add(sql`${on(position, sql`_source`)} is not null`),
  });
  const count = (ids: readonly number[]): Sql => countOf(pulled.positionsOf(ids).map(presence));
  const kept = allOf(keptKeys(sets, tallies, count));

  const relation = (): Sql => {
    const first = (name: Sql, sides = pipes.length): Sql =>
      sql`coalesce(${join(pipes.slice(0, sides).map((_, position) => on(position, name)))})`;
    const sides = pulled.branches().map((branch, position) => {
      const side = sql`(${branch}) ${identifier(`side${position}`)}`;
      if (position === 0) return side;
      return sql`full join ${side} on ${allOf(keys.map((key) => sql`${first(key, position)} = ${on(position, key)}`))}`;
    });
    const shared = [sql`_source`, ...new Set(partition)].map((name) => sql`${first(name)} as ${name}`);
    // Repeated keys would multiply without bound.
    const joined = sql`select ${join([...shared, ...columns.selected])}
  from ${join(sides, sql`\n  `)} limit ${pulled.mostRecords + 1}`;
    const inOrder = over([], partition);
    return sql`select * from (select row_number() ${inOrder} as _position, rank() ${inOrder} as _rank, * from (${joined}) joined) merged
  where case when _rank < _position or _position > ${pulled.mostRecords} then ${emitFailure(sql`'a key is repeated'`, sql`boolean`)} else ${kept} end`;
  };

  return {
    partition: [sql`_position`],
    hasSource: true,
    hasGaps: pipes.some(({ mandatory }) => mandatory),
    splitsBy: sets.splitsBy,
    relation,
    value: unavailable,
    list: (sources) =>
      shortList(
        sets.listed(sources),
        pulled.positionsOf(sources.map(({ pipeId }) => pipeId)).map((position) => ({
          ...presence(position),
          value: () => columns.add(on(position, pulled.column(sources))),
        })),
      ),
    recordCount: (pipeId) => count([pipeId]),
    key: (position) => keys[position - 1] ?? unavailable(),
    setCount: () => count(pipeIds),
    internal: unavailable,
  };
}
