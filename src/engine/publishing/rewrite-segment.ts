import type { Database } from '../../platform/database/database.js';
import { identifier, join, NOTHING, sql, type Sql } from '../../platform/sql.js';
import { columnType } from '../../platform/value-type.js';
import { analyze, column, newSegmentId, segmentTable } from '../storage/physical.js';
import { idArray, versionSql, type Segment } from '../storage/segment.js';
import type { StoredColumn } from '../storage/shape.js';
import { convertedSql } from './conversion.js';
import type { OldValues } from './old-values.js';

export interface Retyping {
  readonly from: StoredColumn;
  readonly to: StoredColumn;
}

/**
 * Copies the segment with its columns converted, and any `old` values put back, and puts the copy in its place. Readers
 * go on with the original meanwhile, which `ALTER COLUMN TYPE` would not let them do. Gives the copy's id. The caller
 * indexes it, and discards the original.
 */
export async function rewriteSegment(
  db: Database,
  segment: Segment,
  retypings: readonly Retyping[],
  old?: OldValues,
): Promise<number> {
  const id = await newSegmentId(db);
  const bookkeeping = await db.rows<{ name: string }>(sql`
    select attname as name from pg_attribute
    where attrelid = ${segmentTable(segment.id).text}::regclass and attnum > 0 and starts_with(attname, '_') order by attnum`);
  const attributeIds = [...new Set([...segment.attributeIds, ...(old ? [old.objectId] : [])])];
  const values = attributeIds.map((attributeId) => {
    const value = valueAfter(segment, retypings, attributeId, old?.column);
    const restored = sql`case when old.version is not null and old.became is not distinct from ${value} then old.value else ${value} end`;
    return sql`${attributeId === old?.objectId ? restored : value} as ${column(attributeId)}`;
  });
  const withOld = old
    ? sql`left join ${segmentTable(old.segmentId)} old on old.version = ${versionSql(segment)}
        order by ${segment.own ? sql`_position` : sql`_version`}`
    : NOTHING;
  await db.execute(sql`
    create table ${segmentTable(id)} as select ${join([...bookkeeping.map(({ name }) => identifier(name)), ...values])}
    from ${segmentTable(segment.id)} ${withOld};
    update millrace.segment set id = ${id}, attribute_ids = ${idArray(attributeIds)} where id = ${segment.id}`);
  if (!segment.own) {
    await db.execute(sql`
      alter table ${segmentTable(id)} add primary key (_version);
      update millrace.stored_table set shared_segment_id = ${id} where shared_segment_id = ${segment.id}`);
  }
  await analyze(db, id);
  return id;
}

/** An attribute's value in a row of the segment, once converted. `added` is its column if the segment has none for it. */
export function valueAfter(
  segment: Segment,
  retypings: readonly Retyping[],
  attributeId: number,
  added?: StoredColumn,
): Sql {
  if (added && !segment.attributeIds.includes(attributeId)) return sql`(null::${columnType(added)})`;
  const retyping = retypings.find(({ from }) => from.id === attributeId);
  if (!retyping) return column(attributeId);
  const { from, to } = retyping;
  return sql`(${convertedSql(column(from.id), from, to)}::${columnType(to)})`;
}
