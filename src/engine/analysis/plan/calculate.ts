import { sql } from '../../../platform/sql.js';
import { unavailable, type Base } from './base.js';
import type { Pulled } from './pulled.js';

/** One record for each input record. Unless a pipe sorts, a record takes its input's place, which needs no numbering. */
export function calculateBase(pulled: Pulled): Base {
  const sorts = pulled.pipes.some(({ reader: { pipe } }) => pipe.group.length + pipe.sort.length > 0);
  const position = sorts
    ? pulled.add(
        pulled.pipes.map(
          ({ reader }, index) => sql`${pulled.placesBefore(index)} + row_number() over (order by ${reader.order()})`,
        ),
      )
    : sql`_source`;
  return {
    hasSource: sorts,
    lastPosition: () => pulled.placesBefore(pulled.pipes.length),
    relation: () => sql`select ${position} as _position, * from ${pulled.relation()}`,
    value: (sources) => pulled.column(sources),
    recordCount: (pipeId) =>
      pulled.add(pulled.pipes.map(({ reader }) => sql`${Number(reader.pipe.id === pipeId)}::bigint`)),
    list: unavailable,
    key: unavailable,
    setCount: unavailable,
  };
}
