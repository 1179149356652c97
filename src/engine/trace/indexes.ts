import type { Database } from '../../platform/database/database.js';
import { DATA_SCHEMA } from '../../platform/database/schemas.js';
import { identifier, sql } from '../../platform/sql.js';
import { indexByHash } from '../changes/hash-index.js';
import { OWN_SEGMENT_RECORDS } from '../recordsets/complete.js';
import { indexSegment } from '../storage/indexes.js';
import { segmentName, segmentTable } from '../storage/physical.js';
import type { Pin } from '../storage/pin.js';
import { idArray, type Segment } from '../storage/segment.js';
import { lockStoredTable } from '../storage/stored-table.js';

/*
 * A trace builds the indexes that it needs when it first needs them, so that no run pays for them. Each is built in a
 * transaction of its own. Under the Index Scheme None it scans.
 */

const isLarge = ({ own }: Segment): boolean => (own?.records ?? 0) >= OWN_SEGMENT_RECORDS;

/** For the segments that no worker has come to yet. */
export async function indexPositions(db: Database, segments: readonly Segment[]): Promise<void> {
  const ids = segments.filter(isLarge).map(({ id }) => id);
  if (ids.length === 0) return;
  const due = await db.rows<{ id: number }>(
    sql`select id from millrace.segment where id = any (${idArray(ids)}) and not indexed`,
  );
  for (const { id } of due) await indexSegment(db, id);
}

/** Gives whether the pinned records are so many that they should be sought by these attributes. */
export async function indexKeys(db: Database, pinned: Pin, attributeIds: readonly number[]): Promise<boolean> {
  if (attributeIds.length === 0 || pinned.records < OWN_SEGMENT_RECORDS) return false;
  await indexByHash(db, pinned, attributeIds);
  return pinned.shape.indexScheme !== 'none';
}

/** For a recordset in which one input can make several records. */
export async function indexSources(db: Database, tableId: number, segments: readonly Segment[]): Promise<void> {
  for (const { id } of segments.filter(isLarge)) {
    const name = `${segmentName(id)}_source`;
    const lacking = await db.rows(sql`select from millrace.stored_table where id = ${tableId}
      and shape ->> 'indexScheme' <> 'none' and to_regclass(${identifier(DATA_SCHEMA, name).text}) is null`);
    if (lacking.length === 0) continue;
    await db.transaction(async (locked) => {
      await lockStoredTable(locked, tableId);
      await locked.execute(sql`create index if not exists ${identifier(name)} on ${segmentTable(id)} (_source)`);
    });
  }
}
