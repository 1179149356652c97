import { join, sql, where, type Sql } from '../../platform/sql.js';
import { UID } from '../model.js';
import { column, segmentTable } from './physical.js';
import type { Pin, PinnedSegment } from './pin.js';
import { idArray, valueSql, versionSql } from './segment.js';
import type { StoredColumn } from './shape.js';

/** The column as it is stored. An attribute that is not yet published reads as null. */
export function storedColumn(pinned: Pin, attribute: StoredColumn): StoredColumn {
  return attribute.id === UID.id ? UID : (pinned.shape.columns.find(({ id }) => id === attribute.id) ?? attribute);
}

/**
 * One segment's pinned records: `_place` (unique, and their order), `_version`, `_parent`, and a column for each
 * attribute. It ends in a `where` clause.
 */
export function segmentRecordsSql(pinned: Pin, segment: PinnedSegment, attributes: readonly StoredColumn[]): Sql {
  const { scan, conditions } = scanOf(pinned, segment, attributes);
  return sql`${scan} where ${join([true, ...conditions], sql` and `)}`;
}

function scanOf(
  pinned: Pin,
  segment: PinnedSegment,
  attributes: readonly StoredColumn[],
): { scan: Sql; conditions: Sql[] } {
  const { own } = segment;
  const values = attributes.map(
    (attribute) => sql`${valueSql(segment, storedColumn(pinned, attribute))} as ${column(attribute.id)}`,
  );
  const selected = [
    sql`${own ? versionSql(segment) : orderColumn(pinned, segment)} as _place`,
    sql`${versionSql(segment)} as _version`,
    sql`${own ? own.recordsetId : sql`_parent`} as _parent`,
    ...values,
  ];
  const conditions = [
    ...(own ? [] : sharedConditions(pinned, segment)),
    ...(segment.hasSuperseded && !pinned.history ? [sql`not ${isSupersededSql(pinned, versionSql(segment))}`] : []),
  ];
  return { scan: sql`select ${join(selected)} from ${segmentTable(segment.id)} stored`, conditions };
}

function sharedConditions(pinned: Pin, segment: PinnedSegment): Sql[] {
  const { versions, parentIds, hiddenIds, loose, firstVersion, lastVersion } = pinned;
  const [first, last] = segment.within ?? [firstVersion, lastVersion];
  const families = sql`_parent = any (${idArray(parentIds ?? [])})`;
  return [
    sql`${orderColumn(pinned, segment)} between ${first} and ${last}`,
    // Left bare, these would be guessed to keep very few records, or would draw the plan to the wrong index.
    sql`coalesce(${versions.includes('),') ? sql`_version <@ ${versions}::int8multirange` : sql`_version <= ${lastVersion}`}, false)`,
    ...(parentIds ? [sql`coalesce(${families} or ${loose} and _parent < 0, false)`] : []),
    ...(hiddenIds.length > 0 ? [sql`_parent <> all (${idArray(hiddenIds)})`] : []),
  ];
}

/** True for a DELETE marker too. */
export function isSupersededSql({ tableId, inForce }: Pick<Pin, 'tableId' | 'inForce'>, version: Sql): Sql {
  return sql`exists (select from millrace.supersession superseding where superseding.table_id = ${tableId}
    and superseding.version = ${version} and coalesce(superseding.by_version <@ ${inForce}::int8multirange, false))`;
}

/** All the pinned records, in no order. */
export function recordsSql(pinned: Pin, attributes: readonly StoredColumn[]): Sql {
  const scans = pinned.segments.map((segment) => scanOf(pinned, segment, attributes));
  return join(
    scans.map(({ scan, conditions }) => sql`${scan} ${where(conditions)}`),
    sql` union all `,
  );
}

/** The records in these places, found through each segment's index. */
export function recordsAtSql(pinned: Pin, attributes: readonly StoredColumn[], places: readonly number[]): Sql {
  const branches = pinned.segments.flatMap((segment) => {
    const { own } = segment;
    const inside = places.filter((place) => !own || (place >= own.firstVersion && place <= own.lastVersion));
    const wanted = inside.map((place) => place - (own?.offset ?? 0));
    if (wanted.length === 0) return [];
    return sql`${segmentRecordsSql(pinned, segment, attributes)} and ${orderColumn(pinned, segment)} in (${join(wanted)})`;
  });
  if (branches.length === 0) return sql`select * from (${recordsSql(pinned, attributes)}) none where false`;
  return join(branches, sql` union all `);
}

/** The indexed column that orders a segment's records. */
export function orderColumn({ keepsPlaces }: Pin, { own }: PinnedSegment): Sql {
  return own ? sql`_position` : keepsPlaces ? sql`_place` : sql`_version`;
}
