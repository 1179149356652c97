import { crc32 } from 'node:zlib';
import type { Database } from '../../platform/database/database.js';
import { DATA_SCHEMA } from '../../platform/database/schemas.js';
import { identifier, join, sql, type Sql } from '../../platform/sql.js';
import { column, segmentName, segmentTable } from '../storage/physical.js';
import type { Pin, PinnedSegment } from '../storage/pin.js';
import { idArray } from '../storage/segment.js';
import { lockStoredTable } from '../storage/stored-table.js';

/** An index on the hash is small, and has no limit on a value's length. The values must have the columns' own types. */
export function hashSql(values: readonly Sql[]): Sql {
  return sql`hash_record_extended(row(${join(values)}), 0)`;
}

/**
 * Gives those of the pinned segments that have these attributes, each with an index on their `hashSql`. One that is
 * missing is built under the table's lock, for which writers wait and readers do not. Under the Index Scheme None, none
 * is, so the caller must not probe for one value at a time.
 */
export async function indexByHash(db: Database, pinned: Pin, ids: readonly number[]): Promise<PinnedSegment[]> {
  const segments = pinned.segments.filter(({ attributeIds }) => ids.every((id) => attributeIds.includes(id)));
  if (pinned.shape.indexScheme === 'none') return segments;
  const nameOf = (segmentId: number): string => `${segmentName(segmentId)}_k${crc32(ids.join())}`;
  const segmentIds = [...new Set(segments.map(({ id }) => id))];
  const names = segmentIds.map((id) => identifier(DATA_SCHEMA, nameOf(id)).text);
  const lacking = await db.rows<{ id: number }>(sql`
    select id from unnest(${idArray(segmentIds)}, array[${join(names)}]::text[]) segment (id, name)
    where to_regclass(name) is null`);
  for (const { id } of lacking) {
    await db.transaction(async (locked) => {
      await lockStoredTable(locked, pinned.tableId);
      await locked.execute(sql`
        create index if not exists ${identifier(nameOf(id))} on ${segmentTable(id)} (${hashSql(ids.map(column))})`);
    });
  }
  return segments;
}
