import type { BoundList } from '../../../expression/bindings.js';
import { attributeReference } from '../../../expression/index.js';
import type { PipeAttribute } from '../../../expression/scope.js';
import { join, NOTHING, sql, type Sql } from '../../../platform/sql.js';
import { byId } from '../../model.js';
import { unavailable, type Base } from './base.js';
import { Columns, type Names } from './columns.js';
import { groupedList } from './grouped-list.js';
import { direction } from './pipe-reader.js';
import type { Pulled } from './pulled.js';

/** One record for each key on any pull pipe, in key order: the pipes are stacked, and grouped once. */
export function mergeBase(pulled: Pulled, names: Names): Base {
  const pipes = pulled.pipes.map(({ reader }) => reader.pipe);
  const aggregates = new Columns(names, 'set');
  const keys = (pipes[0]?.group ?? []).map((_, position) =>
    pulled.column(pipes.map(({ id, group }) => ({ pipeId: id, attributeId: group[position] ?? unavailable() }))),
  );
  const among = (pipeIds: readonly number[], aggregate: Sql): Sql =>
    pipeIds.length === pipes.length ? aggregate : sql`${aggregate} filter (where ${pulled.isFrom(pipeIds)})`;
  const count = (pipeIds: readonly number[]): Sql => aggregates.add(among(pipeIds, sql`count(*)`));

  const list = (sources: readonly PipeAttribute[]): BoundList => {
    const pipeIds = sources.map(({ pipeId }) => pipeId);
    const { pipeId, attributeId } = sources[0] ?? unavailable();
    const { input } = pulled.pipes.find(({ reader }) => reader.pipe.id === pipeId)?.reader ?? unavailable();
    const attribute = byId(input.attributes, attributeId);
    return groupedList({
      label: attributeReference(sources.length > 1 ? '_this' : input.pipe.name, attribute.name),
      valueType: attribute,
      value: pulled.column(sources),
      keys,
      order: () => listOrder(pulled, pipeIds),
      count: () => count(pipeIds),
      add: (aggregate) => aggregates.add(among(pipeIds, aggregate)),
    });
  };

  const relation = (): Sql => {
    const grouping = [...keys, ...(keys.length > 0 && pipes.length > 1 ? [ownPipeIfNull(keys)] : [])];
    const required = pipes.filter(({ mandatory }) => mandatory).map(({ id }) => among([id], sql`count(*)`));
    // With no key there is one set, which SQL would give even for no input.
    if (keys.length === 0) required.push(sql`count(*)`);
    const clause = (keyword: Sql, parts: Sql[], separator?: Sql): Sql =>
      parts.length > 0 ? sql`${keyword} ${join(parts, separator)}` : NOTHING;
    const position = sql`row_number() over (${clause(sql`order by`, grouping)}) as _position`;
    return sql`select ${join([position, sql`min(_source) as _source`, ...keys, ...aggregates.selected])}
  from ${pulled.relation()}
  ${clause(sql`group by`, grouping)} ${clause(
    sql`having`,
    required.map((each) => sql`${each} > 0`),
    sql` and `,
  )}`;
  };

  return {
    hasSource: true,
    lastPosition: (records) => records,
    relation,
    list,
    recordCount: (pipeId) => count([pipeId]),
    key: (position) => keys[position - 1] ?? unavailable(),
    setCount: () => count(pipes.map(({ id }) => id)),
    value: unavailable,
  };
}

/** A key with a null in it never pairs with another pipe's. */
function ownPipeIfNull(keys: readonly Sql[]): Sql {
  const nulls = keys.map((key) => sql`${key} is null`);
  return sql`case when ${join(nulls, sql` or `)} then _pipe end`;
}

function listOrder(pulled: Pulled, pipeIds: readonly number[]): Sql {
  const sorts = pulled.pipes
    .map(({ reader }) => reader.pipe)
    .filter(({ id }) => pipeIds.includes(id))
    .flatMap(({ id, sort }) =>
      sort.map((key) => sql`${pulled.column([{ pipeId: id, attributeId: key.attributeId }])} ${direction(key)}`),
    );
  return join([sql`_pipe`, ...sorts, sql`_source`]);
}
