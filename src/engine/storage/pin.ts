import type { Database } from '../../platform/database/database.js';
import { sql, type Sql } from '../../platform/sql.js';
import { NotFoundError } from '../../platform/user-error.js';
import type { DataRange } from '../model.js';
import { idArray, SEGMENT_JSON, type Segment } from './segment.js';
import type { Shape } from './shape.js';

/**
 * Which of a table's records to read: a data range; one recordset as it was written; or some families, with or without
 * the `loose` records that have no parent.
 */
export type Range =
  DataRange | { readonly recordsetId: number } | { readonly parentIds: readonly number[]; readonly loose: boolean };

/** Says compactly which records were read. A recordset stores one for each pipe. */
export interface Extent {
  /** The version numbers that it spans, as a PostgreSQL multirange: a few ranges however many recordsets there are. */
  readonly versions: string;
  /** The versions whose superseding counts. */
  readonly inForce: string;
  /** Null where it has every family within `versions`, apart from the `hiddenIds`. */
  readonly parentIds: readonly number[] | null;
  readonly loose: boolean;
  /** Families whose parent is gone while its amendments stand. */
  readonly hiddenIds: readonly number[];
  /** Superseded versions and DELETE markers are read too. */
  readonly history: boolean;
  /** Two extents of one table with the same fingerprint hold the same records. */
  readonly fingerprint: string;
}

export interface PinnedSegment extends Segment {
  /** Whether any of its records may be superseded. */
  readonly hasSuperseded: boolean;
  /** For the shared segment, the first and last place to read. It can be listed once for each of a few ranges. */
  readonly within?: readonly [number, number];
}

/** A fixed set of a table's records. What is completed or rolled back afterwards does not change it. */
export interface Pin extends Extent {
  readonly tableId: number;
  readonly shape: Shape;
  /** Every write to the table advances it, and so does publishing. */
  readonly dataVersion: number;
  readonly firstVersion: number;
  readonly lastVersion: number;
  readonly records: number;
  /** The recordset, where the range is Latest or a single one, and it exists. */
  readonly recordsetId: number | null;
  /** A corrected record stands in its original's place, except where both may be read. */
  readonly keepsPlaces: boolean;
  readonly segments: readonly PinnedSegment[];
}

/** With more ranges than this, one scan from the first to the last is cheaper than one for each. */
const RANGES_APART = 4;

export function pin(db: Database, tableId: number, range: Range, history = false): Promise<Pin> {
  const readsEmptied = history || isOneRecordset(range);
  const manner = { history, keepsPlaces: !readsEmptied, readsEmptied, isRoutine: true };
  return pinChosen(db, tableId, chosen(range, history), manner);
}

interface Manner extends Pick<Pin, 'history' | 'keepsPlaces'> {
  /** Segments are read though none of their family's records is active now. */
  readonly readsEmptied: boolean;
  /** Its statement is worth preparing. */
  readonly isRoutine?: boolean;
}

/** `choice` gives one row, as `chosen` does. Where its `records` is null, no segment is left out for that count. */
export async function pinChosen(db: Database, tableId: number, choice: Sql, manner: Manner): Promise<Pin> {
  const { history, keepsPlaces, readsEmptied } = manner;
  const superseded = (span: Sql): Sql => sql`exists (select from millrace.supersession
    where table_id = t.id and version >= lower(${span}) and version < upper(${span}))`;
  const query = sql`
    select t.shape, t.data_version as "dataVersion", chosen.versions::text, (chosen.in_force * multirange(int8range(lower(chosen.versions), null)))::text as "inForce",
      coalesce(lower(chosen.versions), 1)::float8 as "firstVersion", coalesce(upper(chosen.versions) - 1, 0)::float8 as "lastVersion",
      coalesce(chosen.records, 0)::float8 as records, chosen.id as "recordsetId", chosen.parent_ids as "parentIds", chosen.loose,
      chosen.hidden_ids as "hiddenIds", chosen.fingerprint,
      (select json_agg(${SEGMENT_JSON}::jsonb || jsonb_build_object('hasSuperseded',
          ${superseded(sql`coalesce(s.versions, range_merge(chosen.versions))`)}) order by s.versions)
        from millrace.segment s where s.table_id = t.id and (s.recordset_id is null
          or s.versions && chosen.versions and (s.recordset_id = any (chosen.parent_ids)) is not false
            and (${readsEmptied} or (select active_records > 0 from millrace.family where parent_id = s.recordset_id)))
      ) as segments
    from millrace.stored_table t, lateral (${choice}) chosen
    where t.id = ${tableId} and not t.deleted`;
  type Found = Omit<Pin, 'tableId' | 'history' | 'keepsPlaces'>;
  const [found] = await (manner.isRoutine ? db.prepared<Found>(query) : db.rows<Found>(query));
  if (!found) throw new NotFoundError('That table has been deleted.');
  return { ...found, tableId, history, keepsPlaces, segments: segmentsToRead(found) };
}

export function extentOf({ versions, inForce, parentIds, loose, hiddenIds, history, fingerprint }: Extent): Extent {
  return { versions, inForce, parentIds, loose, hiddenIds, history, fingerprint };
}

export function isOneRecordset(range: Range | undefined): range is { readonly recordsetId: number } {
  return typeof range === 'object' && 'recordsetId' in range;
}

function chosen(range: Range, history: boolean): Sql {
  if (range === 'all') return everything(history);
  if (isOneRecordset(range)) return asWritten(range.recordsetId, history);
  const latest = sql`array(select id from millrace.recordset
    where table_id = t.id and status = 'complete' and ordered_at is not null order by ordered_at desc limit 1)`;
  const [ids, loose] = range === 'latest' ? [latest, true] : [idArray(range.parentIds), range.loose];
  const looseRecords = history ? recordsWithHistory(sql`parent_id < 0`) : sql`t.loose_records`;
  return sql`select min(parent_id) filter (where ${range === 'latest'}) as id, t.active_versions as in_force,
      t.active_versions * (coalesce(range_agg(span), '{}') + multirange(${loose ? sql`t.loose_span` : sql`'empty'::int8range`})) as versions,
      coalesce(sum(${history ? sql`records` : sql`active_records`}), 0) + ${loose ? looseRecords : 0} as records,
      coalesce(array_agg(parent_id order by parent_id), '{}') as parent_ids, ${loose} as loose, '{}'::integer[] as hidden_ids,
      md5(concat(string_agg(parent_id || ':' || amendments, ',' order by parent_id), ' ', ${loose ? sql`t.loose_amendments` : 0},
        ${range === 'latest' ? sql`' ' || nullif(sum(deleted_records), 0)` : null})) as fingerprint
    from millrace.family where parent_id = any (${ids}) and table_id = t.id and in_force`;
}

function everything(history: boolean): Sql {
  return sql`select null::integer as id, t.active_versions as in_force, t.active_versions as versions,
    ${history ? recordsWithHistory(sql`true`) : sql`t.active_records`} as records, null::integer[] as parent_ids, true as loose,
    array(select parent_id from millrace.family where table_id = t.id and not in_force and records > 0) as hidden_ids,
    md5(concat(t.active_versions, t.amendments)) as fingerprint`;
}

/** A DELETE marker supersedes itself, so with only its own versions in force a recordset hides just those. */
function asWritten(recordsetId: number, history: boolean): Sql {
  return sql`select r.id, v.versions as in_force, v.versions, r.records - ${history ? 0 : sql`r.markers`} as records,
      null::integer[] as parent_ids, true as loose, '{}'::integer[] as hidden_ids, v.versions::text as fingerprint
    from (select) one left join millrace.recordset r on r.table_id = t.id and r.id = ${recordsetId} and r.completion is not null,
      lateral (select coalesce(multirange(r.versions), '{}') as versions) v`;
}

function recordsWithHistory(which: Sql): Sql {
  return sql`(select coalesce(sum(records), 0) from millrace.family where table_id = t.id and in_force and ${which})`;
}

function segmentsToRead(
  found: Pick<Pin, 'segments' | 'records' | 'versions' | 'firstVersion' | 'lastVersion'>,
): PinnedSegment[] {
  const { segments, records, versions, firstVersion, lastVersion } = found;
  const ownRecords = segments.reduce((sum, { own }) => sum + (own?.records ?? 0), 0);
  const needsShared =
    records === 0 || records > ownRecords || segments.some(({ own, hasSuperseded }) => own && hasSuperseded);
  const ranges = [...versions.matchAll(/(\d+),(\d+)/g)].map(([, from, to]) => [Number(from), Number(to) - 1] as const);
  const parts = ranges.length > 0 && ranges.length <= RANGES_APART ? ranges : [[firstVersion, lastVersion] as const];
  return segments.flatMap((segment) =>
    segment.own ? [segment] : needsShared ? parts.map((within) => ({ ...segment, within })) : [],
  );
}
