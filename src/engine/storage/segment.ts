import pLimit from 'p-limit';
import type { Database } from '../../platform/database/database.js';
import { enqueue } from '../../platform/jobs/enqueue.js';
import { join, sql, type Sql } from '../../platform/sql.js';
import { columnType } from '../../platform/value-type.js';
import { UID } from '../model.js';
import { analyze, column, newSegmentId, segmentTable } from './physical.js';
import type { StoredColumn } from './shape.js';

/**
 * A PostgreSQL table of records. Each table has one shared segment for all its small recordsets, whose rows hold their
 * version numbers. A large recordset, or any run or import of a Partitioned table, has its own, whose rows hold only
 * their positions.
 */
export interface Segment {
  readonly id: number;
  /** The attributes that it has a column for. One that was added later is null in it. */
  readonly attributeIds: readonly number[];
  /** Null for the shared segment. */
  readonly own: OwnSegment | null;
}

export interface OwnSegment {
  readonly recordsetId: number;
  readonly records: number;
  readonly firstVersion: number;
  readonly lastVersion: number;
  /** A record's version number is its position plus this. */
  readonly offset: number;
  /** Whether some records carry the UID of an earlier one. The others' is their version number. */
  readonly carriesUids: boolean;
}

/** A `Segment` as JSON, from a row `s` of the catalogue. */
export const SEGMENT_JSON = sql`json_build_object('id', s.id, 'attributeIds', s.attribute_ids, 'own',
  case when s.recordset_id is not null then json_build_object('recordsetId', s.recordset_id, 'records', s.records,
    'firstVersion', lower(s.versions),
    'lastVersion', upper(s.versions) - 1, 'offset', s.version_offset, 'carriesUids', s.carries_uids) end)`;

/** Every segment of the table, rolled back or not. */
export async function segmentsOf(db: Database, tableId: number): Promise<Segment[]> {
  const rows = await db.rows<{ segment: Segment }>(
    sql`select ${SEGMENT_JSON} as segment from millrace.segment s where table_id = ${tableId} order by id`,
  );
  return rows.map(({ segment }) => segment);
}

export async function createSharedSegment(db: Database, tableId: number): Promise<number> {
  const id = await newSegmentId(db);
  await db.execute(sql`
    create table ${segmentTable(id)} (
      _version bigint primary key, _place bigint, _uid bigint, _source bigint, _recordset integer, _parent integer
    );
    insert into millrace.segment (id, table_id, attribute_ids) values (${id}, ${tableId}, '{}')`);
  return id;
}

export function versionSql({ own }: Segment): Sql {
  return own ? sql`(_position + ${own.offset})` : sql`_version`;
}

export function valueSql(segment: Segment, stored: StoredColumn): Sql {
  if (stored.id === UID.id) {
    if (!segment.own) return sql`_uid`;
    return segment.own.carriesUids ? sql`coalesce(_uid, ${versionSql(segment)})` : versionSql(segment);
  }
  return segment.attributeIds.includes(stored.id) ? column(stored.id) : sql`null::${columnType(stored)}`;
}

export function idArray(ids: readonly number[]): Sql {
  // A prepared statement then has one shape for any longer list.
  return ids.length === 1 ? sql`array[${join(ids)}]::integer[]` : sql`${`{${ids.join()}}`}::integer[]`;
}

/** Nothing waits for the index: runs scan, and the grid scans until it is there. */
export async function indexLater(db: Database, segmentId: number): Promise<void> {
  await enqueue(db, 'indexSegment', { id: segmentId });
}

/** Once the activity has ended, so that indexing takes no core from its later tables. */
export async function indexSegmentsOf(db: Database, activityId: number): Promise<void> {
  const made = await db.rows<{ id: number }>(sql`
    select s.id from millrace.segment s join millrace.recordset r on r.id = s.recordset_id and r.table_id = s.table_id
    where r.activity_id = ${activityId} and not s.indexed`);
  for (const { id } of made) await indexLater(db, id);
}

/** Statistics are gathered on first need, each in a transaction of its own so that the lock is brief. */
export async function analyzeOnce(db: Database, segmentIds: readonly number[]): Promise<void> {
  const names = segmentIds.map((id) => segmentTable(id).text);
  const fresh = await db.rows<{ id: number }>(sql`
    select id from unnest(${idArray(segmentIds)}, array[${join(names)}]::text[]) segment (id, name)
    join pg_class on oid = to_regclass(name)
    where reltuples < 0`);
  // On the pool, two at a time.
  const limit = pLimit(db.manager.queryRunner ? 1 : 2);
  await limit.map(fresh, ({ id }) => db.transaction((brief) => analyze(brief, id)));
}
