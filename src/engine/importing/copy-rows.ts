import { pipeline } from 'node:stream/promises';
import { from as copyFrom } from 'pg-copy-streams';
import { binaryCopy } from '../../formats/binary-rows.js';
import type { Database } from '../../platform/database/database.js';
import { withLogWriterAwake } from '../../platform/database/log-writer.js';
import { join, sql } from '../../platform/sql.js';
import { columnType } from '../../platform/value-type.js';
import { column, newSegmentId, segmentTable } from '../storage/physical.js';
import type { StoredColumn } from '../storage/shape.js';

/** Streams a file's rows into a new segment, and gives its id. If `rows` throws, nothing is left behind. */
export function copyRows(db: Database, columns: readonly StoredColumn[], rows: AsyncIterable<Buffer>): Promise<number> {
  return db.savepoint(async (attempt) => {
    const segmentId = await newSegmentId(attempt);
    const definitions = [
      sql`_position bigint`,
      ...columns.map((stored) => sql`${column(stored.id)} ${columnType(stored)}`),
    ];
    await attempt.execute(sql`create table ${segmentTable(segmentId)} (${join(definitions)})`);
    // Frozen rows need no second write when they are first read or vacuumed.
    const copy = copyFrom(sql`copy ${segmentTable(segmentId)} from stdin (format binary, freeze)`.text);
    const client = await attempt.client();
    await withLogWriterAwake(attempt, () => pipeline(binaryCopy(rows), client.query(copy)));
    return segmentId;
  });
}

/** Gives a segment an empty column for each attribute that its file did not have. No row is rewritten. */
export async function addColumns(db: Database, segmentId: number, columns: readonly StoredColumn[]): Promise<void> {
  const added = columns.map((stored) => sql`add ${column(stored.id)} ${columnType(stored)}`);
  if (added.length > 0) await db.execute(sql`alter table ${segmentTable(segmentId)} ${join(added)}`);
}
