import type { BoundList, PipeAttribute } from '../../../expression/index.js';
import { join, sql, type Sql } from '../../../platform/sql.js';
import { unavailable, type Base } from './base.js';
import { allOf, over, WHOLE } from './clauses.js';
import { Columns, type Names } from './columns.js';
import type { Layers } from './layers.js';
import type { Sets } from './sets.js';

/** One record for each input record, set by set. Every window has the same order, so that one sort serves them all. */
export function bySetBase(sets: Sets, names: Names, layers: Layers): Base {
  const { pulled, keys, partition, pipeIds } = sets;
  const order = sets.order();
  const windows = new Columns(names, 'set');
  const picked = new Columns(names, 'set');
  const ofSet = (aggregate: Sql): Sql => windows.add(sql`${aggregate} ${over(partition, order, WHOLE)}`);
  const count = (ids: readonly number[]): Sql => ofSet(pulled.among(ids, sql`count(*)`));
  const required = pulled.pipes
    .filter(({ reader }) => reader.pipe.mandatory)
    .map(({ reader }) => sql`${count([reader.pipe.id])} > 0`);

  const list = (sources: readonly PipeAttribute[]): BoundList => {
    const whole = sets.list(sources, ofSet, true);
    const positions = pulled.positionsOf(sources.map(({ pipeId }) => pipeId));
    const [first = 0] = positions;
    // An array for each record would take time that grows with the square of the set's size.
    const at = (position: Sql): Sql => {
      const areAdjacent = positions.at(-1) === first + positions.length - 1;
      // Once rows have been repeated or dropped, only the base can still count them.
      const isOfBase = layers.readIn(position).every((read) => windows.mentionedIn(read));
      if (!areAdjacent || !(layers.hasBaseRows || isOfBase)) return sql`(${whole.array()})[${position}]`;
      sets.isReadByPosition = true;
      const wanted = layers.hasBaseRows ? layers.define(position) : position;
      const before = first > 0 ? count(pipeIds.slice(0, first)) : sql`0`;
      const nth = sql`case when ${wanted} between 1 and ${whole.count()} then (${before} + ${wanted})::integer end`;
      const call = sql`nth_value(${pulled.column(sources)}, ${nth})`;
      return layers.hasBaseRows
        ? layers.window(call, partition, WHOLE)
        : picked.add(sql`${call} ${over(partition, order, WHOLE)}`);
    };
    return { ...whole, at, pick: undefined };
  };

  const relation = (): Sql => {
    const kept = allOf([...required, ...sets.sizeCheck(() => count(pipeIds))]);
    return sql`select ${join([sql`*`, ...picked.selected])} from (select ${join([sql`_source as _position, *`, ...windows.selected])} from ${sets.relation()}) sets where ${kept}`;
  };

  return {
    order: [...partition, ...order],
    partition,
    hasSource: true,
    splitsBy: sets.splitsBy,
    relation,
    list,
    value: (sources) => pulled.column(sources),
    recordCount: (pipeId) => count([pipeId]),
    key: (position) => keys[position - 1] ?? unavailable(),
    setCount: () => count(pipeIds),
    internal: (name): Sql => {
      if (name !== '_itemNumber' && name !== '_pipeItemNumber') return pulled.internal(name);
      const isOfPipe = name === '_pipeItemNumber' && pipeIds.length > 1;
      return windows.add(sql`row_number() ${over([...partition, ...(isOfPipe ? order.slice(0, 1) : [])], order)}`);
    },
  };
}
