import type { Database } from '../../platform/database/database.js';
import { DATA_SCHEMA } from '../../platform/database/schemas.js';
import { join, sql, type Sql } from '../../platform/sql.js';
import { UID } from '../model.js';
import { columnName, segmentName } from '../storage/physical.js';
import type { Pin } from '../storage/pin.js';

/** It gives `unknown` for records that have no statistics. */
export async function estimateKeys(
  db: Database,
  pinned: Pin,
  attributeIds: readonly number[],
  unknown = 1,
): Promise<number> {
  if (attributeIds.length === 0) return 1;
  if (attributeIds.includes(UID.id)) return pinned.records;
  // A negative n_distinct is a share of the records.
  const columns = await db.rows<{ keys: number }>(sql`
    select max(case when n_distinct < 0 then -n_distinct * ${pinned.records} else n_distinct end) as keys from pg_stats
    where ${isOf(pinned)} and attname in (${join(attributeIds.map(columnName))}) group by attname`);
  if (columns.length === 0) return unknown;
  return columns.reduce((product, { keys }) => product * keys, 1);
}

/** The bytes of a record's values. */
export async function estimateWidth(db: Database, pinned: Pin): Promise<number> {
  const { bytes } = await db.row<{ bytes: number }>(sql`
    select coalesce(max(bytes), 0)::float8 as bytes
    from (select sum(avg_width) as bytes from pg_stats where ${isOf(pinned)} group by tablename) segments`);
  return bytes;
}

function isOf({ segments }: Pin): Sql {
  return sql`schemaname = ${DATA_SCHEMA} and tablename in (${join(segments.map(({ id }) => segmentName(id)))})`;
}
