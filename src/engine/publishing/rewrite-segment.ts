import type { Database } from '../../platform/database/database.js';
import { identifier, join, sql, type Sql } from '../../platform/sql.js';
import { columnType } from '../../platform/value-type.js';
import { analyze, column, columnName, newSegmentId, segmentTable } from '../storage/physical.js';
import { idArray, indexLater, sharedIndexesSql, type Segment } from '../storage/segment.js';
import type { StoredColumn } from '../storage/shape.js';
import { convertedSql } from './conversion.js';

export interface Retyping {
  readonly from: StoredColumn;
  readonly to: StoredColumn;
}

/**
 * Copies the segment with its columns converted, and puts the copy in its place. Readers go on with the original
 * meanwhile, which `ALTER COLUMN TYPE` would not let them do. The caller drops it.
 */
export async function rewriteSegment(db: Database, segment: Segment, retypings: readonly Retyping[]): Promise<void> {
  const id = await newSegmentId(db);
  const columns = await db.rows<{ name: string }>(sql`
    select attname as name from pg_attribute
    where attrelid = ${segmentTable(segment.id).text}::regclass and attnum > 0 and not attisdropped order by attnum`);
  const kept = new Set(segment.attributeIds.map(columnName));
  const values = columns
    .filter(({ name }) => name.startsWith('_') || kept.has(name))
    .map(({ name }) => valueOf(name, retypings));
  await db.execute(sql`
    create table ${segmentTable(id)} as select ${join(values)} from ${segmentTable(segment.id)};
    update millrace.segment set id = ${id}, indexed = false, attribute_ids = ${idArray(segment.attributeIds)}
    where id = ${segment.id}`);
  if (segment.own) {
    await indexLater(db, id);
  } else {
    await db.execute(sql`
      ${sharedIndexesSql(id)};
      update millrace.stored_table set shared_segment_id = ${id} where shared_segment_id = ${segment.id}`);
  }
  await analyze(db, id);
}

function valueOf(name: string, retypings: readonly Retyping[]): Sql {
  const retyping = retypings.find(({ from }) => columnName(from.id) === name);
  if (!retyping) return identifier(name);
  const { from, to } = retyping;
  return sql`${convertedSql(column(from.id), from, to)}::${columnType(to)} as ${column(from.id)}`;
}
