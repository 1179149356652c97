import { join, sql, type Sql } from '../../../platform/sql.js';
import { unavailable, type Base } from './base.js';
import { allOf, clause, over } from './clauses.js';
import { Columns, type Names } from './columns.js';
import type { Sets } from './sets.js';
import type { Tallies } from './tallies.js';

/** One record for each key on any pull pipe, in key order: the pipes are stacked, and grouped once. */
export function mergeBase(sets: Sets, names: Names, tallies: Tallies, isProbing = false): Base {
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
  const ofRecord = (pipeId: number, value: Sql): Sql => {
    const array = aggregates.add(
      pulled.among([pipeId], sql`array_agg(${value} order by ${join(sets.order([pipeId]))})`),
    );
    return multipliers.get(pipeId)?.values.add(sql`unnest(${array})`) ?? unavailable();
  };
  // A failure names the Multiplier pipe's own record, where there is one.
  const sources = [...(isProbing ? multipliers.keys() : [])].map((id) => ofRecord(id, sql`_source`));
  const kept = keptKeys(sets, tallies, size);

  const relation = (): Sql => {
    // With no key there is one set, which SQL would give even for no input.
    const hasInput = grouped.size === 0 ? [sql`count(*) > 0`] : [];
    const selected = [
      sql`row_number() ${over([], [...grouped])} as _position`,
      sql`min(_source) as ${sources.length > 0 ? sql`_first` : sql`_source`}`,
      ...grouped,
    ];
    const merged = sql`select ${join([...selected, ...aggregates.selected])}
  from ${sets.relation()}
  ${clause(sql`group by`, [...grouped])} having ${allOf([...kept, ...hasInput, ...sets.sizeCheck(() => sql`count(*)`)])}`;
    const multiplied = [...multipliers.values()].reduce(
      (from, { values }) => sql`select *, ${join(values.selected)} from (${from}) merged`,
      merged,
    );
    return sources.length > 0
      ? sql`select *, coalesce(${join(sources)}, _first) as _source from (${multiplied}) multiplied`
      : multiplied;
  };

  return {
    order:
      multipliers.size > 0 ? [sql`_position`, ...[...multipliers.values()].map(({ ordinal }) => ordinal)] : undefined,
    partition: [sql`_position`],
    hasSource: true,
    splitsBy: sets.splitsBy,
    relation,
    value: (given) => ofRecord(given[0]?.pipeId ?? unavailable(), pulled.column(given)),
    list: (sources) => sets.list(sources, (aggregate) => aggregates.add(aggregate), false),
    recordCount: (pipeId) => (multipliers.has(pipeId) ? sql`least(${count([pipeId])}, 1)` : count([pipeId])),
    key: (position) => keys[position - 1] ?? unavailable(),
    setCount: () => count(pipeIds),
    internal: (name): Sql => {
      const element = pulled.internal(name);
      grouped.add(element);
      return element;
    },
  };
}

/** The conditions on a key, which also count its matches. `size` gives the number of some pipes' records that have it. */
export function keptKeys({ pulled, keys }: Sets, tallies: Tallies, size: (pipeIds: readonly number[]) => Sql): Sql[] {
  const pipes = pulled.pipes.map(({ reader }) => reader.pipe);
  const counted =
    pipes.length > 1 && keys.length > 0 ? pipes.flatMap((pipe) => tallies.ofMerge(pipe, size([pipe.id]))) : [];
  const required = pipes.filter(({ mandatory }) => mandatory).map(({ id }) => sql`${size([id])} > 0`);
  // A key with a tolerance cannot be sought, so the sets that a Directed pipe alone has are dropped here.
  const asking = pipes.flatMap(({ id, strategy }) => (strategy === 'directed' ? [] : id));
  if (asking.length < pipes.length) required.push(sql`${size(asking)} > 0`);
  // In this order, so that a key which a Mandatory pipe lacks is counted too.
  return counted.length > 0 ? [sql`case when num_nulls(${join(counted)}) >= 0 then ${allOf(required)} end`] : required;
}
