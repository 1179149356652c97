import type { Database } from '../../platform/database/database.js';
import { sql } from '../../platform/sql.js';
import type { Extent, Pin, PinnedSegment } from '../storage/pin.js';
import { recordsSql } from '../storage/records.js';
import { idArray, SEGMENT_JSON } from '../storage/segment.js';
import { EMPTY_SHAPE, type Shape } from '../storage/shape.js';

/** What has happened to some records since they were read. */
export interface Fate {
  readonly overwritten: boolean;
  /** By retention. */
  readonly deleted: boolean;
  readonly rolledBack: boolean;
  /** They were rolled back and then purged, so what they superseded can no longer be told from what was read. */
  readonly purged: boolean;
}

export const UNTOUCHED: Fate = { overwritten: false, deleted: false, rolledBack: false, purged: false };

export interface PastRead extends Extent {
  readonly tableId: number;
  /** How many records it had, where that was noted. */
  readonly records: number | undefined;
}

/** The places that an extent took up, with no records. */
export function emptyPin(read: PastRead): Pin {
  const bounds = read.versions.match(/\d+/g)?.map(Number) ?? [1, 1];
  return {
    ...{ ...read, records: 0, shape: EMPTY_SHAPE, dataVersion: 0, recordsetId: null, segments: [] },
    ...{ firstVersion: bounds[0] ?? 1, lastVersion: (bounds.at(-1) ?? 1) - 1, keepsPlaces: !read.history },
  };
}

/** Pins again what was read at the moment `since`, whatever has been completed or rolled back afterwards. */
export async function pastPin(db: Database, read: PastRead, since: Date): Promise<{ pinned: Pin; fate: Fate }> {
  const versions = sql`${read.versions}::int8multirange`;
  const parents = idArray(read.parentIds ?? []);
  const isOfFamilies = sql`(parent_id = any (${parents}) or ${read.loose} and parent_id < 0)`;
  const wasRead = read.parentIds
    ? sql`exists (select from millrace.effect where recordset_id = r.id and ${isOfFamilies})`
    : true;
  const { shape, segments, ...fate } = await db.row<Fate & { shape: Shape; segments: PinnedSegment[] }>(sql`
    select t.shape, lost.*,
      (select json_agg(${SEGMENT_JSON}::jsonb || jsonb_build_object('hasSuperseded', exists (
          select from millrace.supersession, lateral (select coalesce(s.versions, range_merge(${versions})) as span) spanned
          where table_id = t.id and version >= lower(span) and version < upper(span))) order by s.versions)
        from millrace.segment s where s.table_id = t.id and (s.recordset_id is null
          or s.versions && ${versions} and ${read.parentIds ? sql`s.recordset_id = any (${parents})` : true})) as segments,
      exists (select from millrace.overwrite
        where table_id = t.id and version <@ ${versions} and time >= ${since.toISOString()}) as overwritten
    from millrace.stored_table t, lateral (
      select count(*) filter (where status = 'complete' and deleted_records > 0) > 0 as deleted,
        count(*) filter (where status <> 'complete') > 0 as "rolledBack",
        count(*) filter (where status <> 'complete' and deleted_records > 0) > 0 as purged
      from millrace.recordset r
      where table_id = t.id and (status <> 'complete' or deleted_records > 0) and versions && ${versions} and ${wasRead}
    ) lost where t.id = ${read.tableId}`);
  const ownRecords = segments.reduce((sum, { own }) => sum + (own?.records ?? 0), 0);
  const pinned = { ...emptyPin(read), shape, segments, records: read.records ?? ownRecords };
  if (!fate.deleted || read.records === undefined) return { pinned, fate };
  // Retention may have taken only versions that were superseded or deleted already.
  const { left } = await db.row<{ left: number }>(
    sql`select count(*)::float8 as left from (${recordsSql(pinned, [])}) records`,
  );
  return { pinned, fate: { ...fate, deleted: left < read.records } };
}
