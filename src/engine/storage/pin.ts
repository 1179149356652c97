import type { Database } from '../../platform/database/database.js';
import { join, NOTHING, sql, type Sql } from '../../platform/sql.js';
import { NotFoundError } from '../../platform/user-error.js';
import { UID, type DataRange } from '../model.js';
import { column, segmentTable } from './physical.js';
import { SEGMENT_JSON, valueSql, versionSql, type Segment } from './segment.js';
import type { Shape, StoredColumn } from './shape.js';

/** Which of a table's records to read. */
export type Range = DataRange | { readonly recordsetId: number };

/** A fixed set of a table's records. What is completed or rolled back afterwards does not change it. */
export interface Pin {
  readonly tableId: number;
  readonly shape: Shape;
  /** The version numbers, as a PostgreSQL multirange: a few ranges however many recordsets there are. */
  readonly versions: string;
  readonly firstVersion: number;
  readonly lastVersion: number;
  readonly records: number;
  /** The recordset, where the range is a single one that exists. */
  readonly recordsetId: number | null;
  readonly segments: readonly Segment[];
}

export async function pin(db: Database, tableId: number, range: Range): Promise<Pin> {
  const [found] = await db.rows<Omit<Pin, 'tableId'>>(sql`
    select t.shape, v.versions::text, coalesce(lower(v.versions), 1)::float8 as "firstVersion",
      coalesce(upper(v.versions) - 1, 0)::float8 as "lastVersion", coalesce(chosen.records, 0)::float8 as records,
      chosen.id as "recordsetId",
      (select json_agg(${SEGMENT_JSON} order by s.versions) from millrace.segment s
        where s.table_id = t.id and (s.recordset_id is null or s.versions && v.versions)) as segments
    from millrace.stored_table t left join lateral (${chosen(range)}) chosen on true,
      lateral (select coalesce(chosen.versions, '{}') as versions) v
    where t.id = ${tableId}`);
  if (!found) throw new NotFoundError('That table has been deleted.');
  const ownRecords = found.segments.reduce((sum, { own }) => sum + (own?.records ?? 0), 0);
  const needsShared = found.records === 0 || found.records > ownRecords;
  return { ...found, tableId, segments: found.segments.filter(({ own }) => own !== null || needsShared) };
}

function chosen(range: Range): Sql {
  if (range === 'all')
    return sql`select null::integer as id, t.active_versions as versions, t.active_records as records`;
  const which =
    range === 'latest' ? sql`status = 'complete' order by completion desc limit 1` : sql`id = ${range.recordsetId}`;
  return sql`select id, multirange(versions) as versions, records from millrace.recordset
    where table_id = t.id and completion is not null and ${which}`;
}

/** The column as it is stored. An attribute that is not yet published reads as null. */
export function storedColumn(pinned: Pin, attribute: StoredColumn): StoredColumn {
  return attribute.id === UID.id ? UID : (pinned.shape.columns.find(({ id }) => id === attribute.id) ?? attribute);
}

/** One segment's pinned records: `_version`, and a column for each attribute. It ends in a `where` clause. */
export function segmentRecordsSql(pinned: Pin, segment: Segment, attributes: readonly StoredColumn[]): Sql {
  const values = attributes.map(
    (attribute) => sql`${valueSql(segment, storedColumn(pinned, attribute))} as ${column(attribute.id)}`,
  );
  const hasGaps = pinned.versions.includes('),');
  const inRange = segment.own
    ? sql`true`
    : sql`_version between ${pinned.firstVersion} and ${pinned.lastVersion}
        ${hasGaps ? sql`and _version <@ ${pinned.versions}::int8multirange` : NOTHING}`;
  return sql`select ${join([sql`${versionSql(segment)} as _version`, ...values])} from ${segmentTable(segment.id)} where ${inRange}`;
}

/** All the pinned records, in no order. */
export function recordsSql(pinned: Pin, attributes: readonly StoredColumn[]): Sql {
  return join(
    pinned.segments.map((segment) => segmentRecordsSql(pinned, segment, attributes)),
    sql` union all `,
  );
}

/** The record with this version number, found through each segment's index. */
export function recordSql(pinned: Pin, attributes: readonly StoredColumn[], version: number): Sql {
  const find = (segment: Segment): Sql =>
    sql`${segmentRecordsSql(pinned, segment, attributes)} and ${orderColumn(segment)} = ${version - (segment.own?.offset ?? 0)}`;
  return join(pinned.segments.map(find), sql` union all `);
}

/** The indexed column that orders a segment's records. */
export function orderColumn({ own }: Segment): Sql {
  return own ? sql`_position` : sql`_version`;
}
