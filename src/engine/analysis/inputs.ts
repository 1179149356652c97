import type { Database } from '../../platform/database/database.js';
import { sql } from '../../platform/sql.js';
import { dataToRead, enabledPipes, sourceAttributes, type Model, type Pipe, type Table } from '../model.js';
import { pin, type Pin, type Range } from '../storage/pin.js';
import { idArray } from '../storage/segment.js';
import type { PipeInput } from './plan/pipe-reader.js';

export function unreadPipe(model: Model, table: Table): Pipe | undefined {
  return table.pipes.find((pipe) => dataToRead(model, table, pipe) === 'unread');
}

/** The source's recordsets, oldest first, that no complete recordset of the table has read. */
export async function unreadRecordsets(db: Database, table: Table, pipe: Pipe): Promise<number[]> {
  const unread = await db.rows<{ id: number }>(sql`
    with already as (
      select range_agg((read->>'versions')::int8multirange) as versions, array_agg((read->'parentIds'->>0)::integer) as ids
      from millrace.recordset, jsonb_array_elements(reads) read
      where table_id = ${table.id} and status = 'complete'
        and (read->>'tableId')::integer = ${pipe.sourceId} and (read->>'pulled')::boolean
        and (read->>'pipeId')::integer <> all (${idArray(table.pipes.filter((other) => other !== pipe).map(({ id }) => id))})
    )
    select id from millrace.recordset source, already
    where table_id = ${pipe.sourceId} and status = 'complete'
      and (source.versions && already.versions or id = any (already.ids)) is not true
    order by completion`);
  return unread.map(({ id }) => id);
}

/** Pins what each pipe reads. Pipes that read the same range of one table get the same records. */
export async function pinInputs(
  db: Database,
  model: Model,
  table: Table,
  unreadId: number | null,
): Promise<PipeInput[]> {
  const pins = new Map<string, Pin>();
  const inputs: PipeInput[] = [];
  for (const pipe of enabledPipes(table)) {
    const wanted = dataToRead(model, table, pipe);
    const range: Range =
      wanted === 'unread' ? { parentIds: [unreadId ?? 0], loose: false } : wanted === 'all' ? 'all' : 'latest';
    const key = `${pipe.sourceId} ${wanted}`;
    const pinned = pins.get(key) ?? (await pin(db, pipe.sourceId, range));
    pins.set(key, pinned);
    inputs.push({ pipe, pinned, attributes: sourceAttributes(model, pipe) });
  }
  return inputs;
}

export { readsOf } from '../runs/reads.js';
