import { emitFailure } from '../../../expression/index.js';
import { identifier, join, NOTHING, sql, type Sql } from '../../../platform/sql.js';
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
  const sides = pipes.map(() => new Columns(names, 'set'));
  const add = (position: number, value: Sql): Sql => (sides[position] ?? unavailable()).add(value);
  const presence = (position: number): Pick<Single, 'isThere'> => ({
    isThere: () => sql`(${add(position, sql`side._source is not null`)} is true)`,
  });
  const count = (ids: readonly number[]): Sql => countOf(pulled.positionsOf(ids).map(presence));
  const kept = allOf(keptKeys(sets, tallies, count));

  const shared = [sql`_source`, ...new Set(partition)];
  // Null keys match nothing but hash alike, so each would be compared with all those of the other side.
  const joinKeys = (side: Sql): Sql[] => {
    const own = keys.map((key) => sql`${side}.${key}`);
    return [...own, sql`case when (${join(own)}) is not null then 0 else ${side}._source end`];
  };
  const joinedWith = (earlier: Sql, branch: Sql, position: number): Sql => {
    const selected = [
      ...shared.map((name) => (position === 0 ? name : sql`coalesce(earlier.${name}, side.${name}) as ${name}`)),
      ...sides.slice(0, position).flatMap((columns) => columns.names.map((name) => identifier(name))),
      ...(sides[position]?.selected ?? []),
    ];
    if (position === 0) return sql`select ${join(selected)} from (${branch}) side`;
    // Repeated keys would multiply without bound, and the next join may read all of this one before it gives a row.
    return sql`select ${join(selected)} from (${earlier}) earlier
  full join (${branch}) side on (${join(joinKeys(sql`earlier`))}) = (${join(joinKeys(sql`side`))})
  limit ${pulled.mostRecords + 1}`;
  };

  const relation = (): Sql => {
    const joined = pulled.branches().reduce(joinedWith, NOTHING);
    const inOrder = over([], partition);
    // Without `offset 0`, the Output Filter would drop rows before they were checked and counted.
    return sql`select * from (select row_number() ${inOrder} as _position, rank() ${inOrder} as _rank, * from (${joined}) joined) merged
  where case when _rank < _position or _position > ${pulled.mostRecords} then ${emitFailure(sql`'a key is repeated'`, sql`boolean`)} else ${kept} end
  offset 0`;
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
          value: () => add(position, sql`side.${pulled.column(sources)}`),
        })),
      ),
    recordCount: (pipeId) => count([pipeId]),
    key: (position) => keys[position - 1] ?? unavailable(),
    setCount: () => count(pipeIds),
    internal: unavailable,
  };
}
