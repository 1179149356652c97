import type { PipeAttribute } from '../../../expression/index.js';
import { join, sql, type Sql } from '../../../platform/sql.js';
import { unavailable, type Base } from './base.js';
import { allOf, clause, over } from './clauses.js';
import { Columns, type Names } from './columns.js';
import type { Sets } from './sets.js';
import type { Tallies } from './tallies.js';

/** One record for each key on any pull pipe, in key order: the pipes are stacked, and grouped once. */
export function mergeBase(sets: Sets, names: Names, tallies: Tallies): Base {
  const { pulled, keys, pipeIds } = sets;
  const pipes = pulled.pipes.map(({ reader }) => reader.pipe);
  const aggregates = new Columns(names, 'set');
  const grouped = new Set(sets.partition);
  const size = (ids: readonly number[]): Sql => pulled.among(ids, sql`count(*)`);
  const count = (ids: readonly number[]): Sql => aggregates.add(size(ids));
  // A Multiplier pipe's values are gathered into arrays, and then unnested side by side.
  const multipliers = new Map(
    pipes
      .filter(({ multiplier }) => multiplier)
      .map(({ id }) => {
        const values = new Columns(names, 'set');
        return [id, { values, ordinal: values.add(sql`generate_series(1, greatest(${count([id])}, 1))`) }];
      }),
  );
  const value = (sources: readonly PipeAttribute[]): Sql => {
    const each = sources.map((source) => {
      const gathered = sql`array_agg(${pulled.column([source])} order by ${join(sets.order([source.pipeId]))})`;
      const array = aggregates.add(pulled.among([source.pipeId], gathered));
      return multipliers.get(source.pipeId)?.values.add(sql`unnest(${array})`) ?? unavailable();
    });
    return each.length === 1 ? join(each) : sql`coalesce(${join(each)})`;
  };
  const counted =
    pipes.length > 1 && keys.length > 0 ? pipes.flatMap((pipe) => tallies.ofMerge(pipe, size([pipe.id]))) : [];

  const relation = (): Sql => {
    const required = pipes.filter(({ mandatory }) => mandatory).map(({ id }) => sql`${size([id])} > 0`);
    // With no key there is one set, which SQL would give even for no input.
    if (grouped.size === 0) required.push(sql`count(*) > 0`);
    // In this order, so that a key which a Mandatory pipe lacks is counted too.
    const kept =
      counted.length > 0 ? [sql`case when concat(${join(counted)}) is not null then ${allOf(required)} end`] : required;
    const selected = [
      sql`row_number() ${over([], [...grouped])} as _position`,
      sql`min(_source) as _source`,
      ...grouped,
    ];
    const merged = sql`select ${join([...selected, ...aggregates.selected])}
  from ${sets.relation()}
  ${clause(sql`group by`, [...grouped])} having ${allOf([...kept, ...sets.sizeCheck(() => sql`count(*)`)])}`;
    return [...multipliers.values()].reduce(
      (from, { values }) => sql`select *, ${join(values.selected)} from (${from}) merged`,
      merged,
    );
  };

  return {
    order:
      multipliers.size > 0 ? [sql`_position`, ...[...multipliers.values()].map(({ ordinal }) => ordinal)] : undefined,
    partition: [sql`_position`],
    hasSource: true,
    relation,
    value,
    list: (sources) => sets.list(sources, (aggregate) => aggregates.add(aggregate), false),
    recordCount: (pipeId) => (multipliers.has(pipeId) ? sql`least(${count([pipeId])}, 1)` : count([pipeId])),
    key: (position) => keys[position - 1] ?? unavailable(),
    setCount: () => count(pipeIds),
    internal: (name) => {
      const element = pulled.internal(name);
      grouped.add(element);
      return element;
    },
  };
}
