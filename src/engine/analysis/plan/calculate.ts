import { sql } from '../../../platform/sql.js';
import { keepsEach } from '../pipe-attributes.js';
import { unavailable, type Base } from './base.js';
import { over } from './clauses.js';
import type { Pulled } from './pulled.js';

/** One record for each input record. Unless a pipe sorts, a record takes its input's place, which needs no numbering. */
export function calculateBase(pulled: Pulled): Base {
  const pipes = pulled.pipes.map(({ reader }) => reader.pipe);
  const sorts = pipes.some(({ group, sort }) => group.length + sort.length > 0);
  const round = pulled.round.length > 0 ? [sql`_round`] : [];
  const position = sorts
    ? pulled.each((reader, index) => sql`${pulled.placesBefore(index)} + row_number() ${over(round, reader.order())}`)
    : sql`_source`;
  const passesAll = pipes.every((pipe) => !pipe.filter && keepsEach(pipe));
  const isPlainScan = !sorts && pipes.every(keepsEach);
  const isOrdered = pipes.length === 1 && pipes.every((pipe) => pipe.group.length > 0 || keepsEach(pipe));
  // The parts' counts are added up, so the first answers for all.
  const rows = pulled.part?.from ? 0 : pulled.mostRecords;
  return {
    order: round.length > 0 ? [...pulled.round, sql`_position`] : undefined,
    partition: [],
    hasSource: sorts,
    isPlainScan,
    splitsBy: isPlainScan ? 'place' : isOrdered ? 'key' : undefined,
    lastPosition: pulled.part?.by === 'key' ? undefined : pulled.placesBefore(pipes.length),
    rows: passesAll && round.length === 0 ? rows : undefined,
    relation: () => sql`select ${position} as _position, * from ${pulled.relation()}`,
    value: (sources) => pulled.column(sources),
    recordCount: (pipeId) => pulled.each(({ pipe }) => sql`${Number(pipe.id === pipeId)}::bigint`),
    internal: (name) => pulled.internal(name),
    list: unavailable,
    key: unavailable,
    setCount: unavailable,
  };
}
