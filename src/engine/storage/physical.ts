import { DATA_SCHEMA } from '../../platform/database/schemas.js';
import type { Database } from '../../platform/database/database.js';
import { identifier, sql, type Sql } from '../../platform/sql.js';

export function segmentName(segmentId: number): string {
  return `s${segmentId}`;
}

export function segmentTable(segmentId: number): Sql {
  return identifier(DATA_SCHEMA, segmentName(segmentId));
}

export function columnName(attributeId: number): string {
  return `a${attributeId}`;
}

export function column(attributeId: number): Sql {
  return identifier(columnName(attributeId));
}

export async function newSegmentId(db: Database): Promise<number> {
  return (await db.row<{ id: number }>(sql`select nextval('millrace.segment_id')::integer as id`)).id;
}

/** A sample of 3,000 records is enough to choose a join, and takes a tenth of the default's time. */
export async function analyze(db: Database, segmentId: number): Promise<void> {
  await db.execute(sql`set local default_statistics_target = 10; analyze ${segmentTable(segmentId)}`);
}
