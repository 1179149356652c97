import { join, NOTHING, sql, type Sql } from '../../platform/sql.js';
import type { Pin, PinnedSegment } from '../storage/pin.js';
import { orderColumn, recordsSql, segmentRecordsSql } from '../storage/records.js';
import type { Selection } from './selection.js';

/** Pages go by key, never by offset, so the last costs no more than the first. */
export interface Cursor {
  /** Whether the page lies before `place` and not after it. With no place: the last page, not the first. */
  readonly backwards: boolean;
  readonly place?: number;
}

/** Enough records, in no order, to hold the `size` that lie beyond the cursor in the order that they were made. */
export function nextRecordsSql(selection: Selection, cursor: Cursor, size: number): Sql {
  const branches = segmentsWithin(selection.pinned.segments, cursor, size).map(
    (segment) => sql`(${inOrderSql(selection, segment, cursor)} limit ${size})`,
  );
  return branches.length > 0
    ? join(branches, sql` union all `)
    : sql`select * from (${recordsSql(selection.pinned, selection.attributes)}) none limit 0`;
}

/** One segment's records beyond the cursor, in order. Only its own column, not `_place`, lets its index serve. */
export function inOrderSql(
  { pinned, attributes }: Selection,
  segment: PinnedSegment,
  { backwards, place }: Cursor,
): Sql {
  const key = orderColumn(pinned, segment);
  const boundary = place === undefined ? null : place - (segment.own?.offset ?? 0);
  const beyond = boundary === null ? NOTHING : sql`and ${key} ${backwards ? sql`<` : sql`>`} ${boundary}`;
  return sql`${segmentRecordsSql(pinned, segment, attributes)} ${beyond} order by ${key} ${backwards ? sql`desc` : NOTHING}`;
}

/** The segments in order, where each holds a run of records that no other's come between. */
export function successiveSegments({ segments }: Pin): PinnedSegment[] | null {
  if (!segments.every(({ own }) => own)) return null;
  return segments.toSorted((a, b) => (a.own?.firstVersion ?? 0) - (b.own?.firstVersion ?? 0));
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
