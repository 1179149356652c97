import type { Database, TextRow } from '../../platform/database/database.js';
import { join, NOTHING, sql, type Sql } from '../../platform/sql.js';
import { byId, UID, type SortKey } from '../model.js';
import type { PinnedSegment } from '../storage/pin.js';
import { isSupersededSql, orderColumn, recordsAtSql, recordsSql, segmentRecordsSql } from '../storage/records.js';
import { column } from '../storage/physical.js';
import { isMarkerSql } from './history.js';
import { refuseIfOvertaken } from './overtaken.js';
import { orderSql, sortValue, type Selection } from './selection.js';

/** Pages go by key, never by offset, so the last costs no more than the first. */
export interface Cursor {
  /** Whether the page lies before `place` and not after it. With no place: the last page, not the first. */
  readonly backwards: boolean;
  readonly place?: number;
}

export interface PageRecord {
  readonly place: number;
  readonly version: number;
  readonly uid: string;
  /** Only with history can it be other than active. */
  readonly state: 'active' | 'superseded' | 'marker';
  readonly values: TextRow;
}

export async function readPage(
  db: Database,
  selection: Selection,
  cursor: Cursor,
  size: number,
): Promise<PageRecord[]> {
  const { pinned, attributes, sort } = selection;
  const withUid = { ...selection, attributes: [UID, ...attributes.filter(({ id }) => id !== UID.id)] };
  const candidates = sort ? sortedSql(withUid, sort, cursor) : inOrderSql(withUid, cursor, size);
  const state = pinned.history
    ? sql`(select case when ${isMarkerSql(pinned, sql`_version`)} then 'marker'
        when ${isSupersededSql(pinned, sql`_version`)} then 'superseded' else 'active' end)`
    : 'active';
  const order = orderSql(selection, cursor.backwards);
  const rows = await db
    .textRows(
      sql`select ${join([sql`_place, _version`, sql`${column(UID.id)} as _uid`, state, ...attributes.map(({ id }) => column(id))])}
        from (select * from (${candidates}) records order by ${order} limit ${size}) page order by ${order}`,
    )
    .catch(refuseIfOvertaken);
  if (cursor.backwards) rows.reverse();
  return rows.map(([place, version, uid, found, ...values]) => ({
    place: Number(place),
    version: Number(version),
    uid: uid ?? '',
    state: found as PageRecord['state'],
    values,
  }));
}

function inOrderSql({ pinned, attributes }: Selection, cursor: Cursor, size: number): Sql {
  const { backwards, place } = cursor;
  const branches = segmentsWithin(pinned.segments, cursor, size).map((segment) => {
    const key = orderColumn(pinned, segment);
    const boundary = place === undefined ? null : place - (segment.own?.offset ?? 0);
    const beyond = boundary === null ? NOTHING : sql`and ${key} ${backwards ? sql`<` : sql`>`} ${boundary}`;
    return sql`(${segmentRecordsSql(pinned, segment, attributes)} ${beyond} order by ${key} ${backwards ? sql`desc` : NOTHING} limit ${size})`;
  });
  return branches.length > 0
    ? join(branches, sql` union all `)
    : sql`select * from (${recordsSql(pinned, attributes)}) none limit 0`;
}

/** Of perhaps thousands of segments, those that the page can reach. */
function segmentsWithin(
  segments: readonly PinnedSegment[],
  { backwards, place }: Cursor,
  size: number,
): PinnedSegment[] {
  const boundary = place ?? (backwards ? Infinity : 0);
  let certain = 0;
  return (backwards ? segments.toReversed() : segments).filter(({ own, hasSuperseded }) => {
    if (!own) return true;
    const [first, last] = [own.firstVersion, own.lastVersion].map((end) =>
      backwards ? end < boundary : end > boundary,
    );
    if (certain >= size || !(first || last)) return false;
    if (first && last && !hasSuperseded) certain += own.records;
    return true;
  });
}

function sortedSql({ pinned, attributes }: Selection, sort: SortKey, { backwards, place }: Cursor): Sql {
  const records = recordsSql(pinned, attributes);
  if (place === undefined) return records;
  const value = sortValue(attributes, sort);
  const edge = sql`(select ${column(sort.attributeId)} from (${recordsAtSql(pinned, [byId(attributes, sort.attributeId)], [place])}) edge)`;
  const further = sql`${value} ${sort.descending === backwards ? sql`>` : sql`<`} ${edge}`;
  const acrossNulls = backwards
    ? sql`${edge} is null and ${value} is not null`
    : sql`${edge} is not null and ${value} is null`;
  const tied = sql`${value} is not distinct from ${edge} and _place ${backwards ? sql`<` : sql`>`} ${place}`;
  return sql`select * from (${records}) records where ${further} or (${acrossNulls}) or (${tied})`;
}
