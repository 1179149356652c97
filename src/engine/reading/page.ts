import type { Database, TextRow } from '../../platform/database/database.js';
import { join, NOTHING, sql, type Sql } from '../../platform/sql.js';
import { byId, type SortKey } from '../model.js';
import { orderColumn, recordSql, recordsSql, segmentRecordsSql } from '../storage/pin.js';
import { column } from '../storage/physical.js';
import type { Segment } from '../storage/segment.js';
import { refuseIfOvertaken } from './overtaken.js';
import { orderSql, sortValue, type Selection } from './selection.js';

/** Pages go by key, never by offset, so the last costs no more than the first. */
export interface Cursor {
  /** Whether the page lies before `version` and not after it. With no version: the last page, not the first. */
  readonly backwards: boolean;
  readonly version?: number;
}

export interface PageRecord {
  readonly version: number;
  readonly values: TextRow;
}

export async function readPage(
  db: Database,
  selection: Selection,
  cursor: Cursor,
  size: number,
): Promise<PageRecord[]> {
  const candidates = selection.sort
    ? sortedSql(selection, selection.sort, cursor)
    : inOrderSql(selection, cursor, size);
  const rows = await db
    .textRows(
      sql`select * from (${candidates}) records order by ${orderSql(selection, cursor.backwards)} limit ${size}`,
    )
    .catch(refuseIfOvertaken);
  if (cursor.backwards) rows.reverse();
  return rows.map(([version, ...values]) => ({ version: Number(version), values }));
}

function inOrderSql({ pinned, attributes }: Selection, cursor: Cursor, size: number): Sql {
  const { backwards, version } = cursor;
  const branches = segmentsWithin(pinned.segments, cursor, size).map((segment) => {
    const key = orderColumn(segment);
    const boundary = version === undefined ? null : version - (segment.own?.offset ?? 0);
    const beyond = boundary === null ? NOTHING : sql`and ${key} ${backwards ? sql`<` : sql`>`} ${boundary}`;
    return sql`(${segmentRecordsSql(pinned, segment, attributes)} ${beyond} order by ${key} ${backwards ? sql`desc` : NOTHING} limit ${size})`;
  });
  return branches.length > 0
    ? join(branches, sql` union all `)
    : sql`select * from (${recordsSql(pinned, attributes)}) none limit 0`;
}

/** Of perhaps thousands of segments, those that the page can reach. */
function segmentsWithin(segments: readonly Segment[], { backwards, version }: Cursor, size: number): Segment[] {
  const boundary = version ?? (backwards ? Infinity : 0);
  let certain = 0;
  return (backwards ? segments.toReversed() : segments).filter(({ own }) => {
    if (!own) return true;
    const [first, last] = [own.firstVersion, own.lastVersion].map((end) =>
      backwards ? end < boundary : end > boundary,
    );
    if (certain >= size || !(first || last)) return false;
    if (first && last) certain += own.records;
    return true;
  });
}

function sortedSql({ pinned, attributes }: Selection, sort: SortKey, { backwards, version }: Cursor): Sql {
  const records = recordsSql(pinned, attributes);
  if (version === undefined) return records;
  const value = sortValue(attributes, sort);
  const edge = sql`(select ${column(sort.attributeId)} from (${recordSql(pinned, [byId(attributes, sort.attributeId)], version)}) edge)`;
  const further = sql`${value} ${sort.descending === backwards ? sql`>` : sql`<`} ${edge}`;
  const acrossNulls = backwards
    ? sql`${edge} is null and ${value} is not null`
    : sql`${edge} is not null and ${value} is null`;
  const tied = sql`${value} is not distinct from ${edge} and _version ${backwards ? sql`<` : sql`>`} ${version}`;
  return sql`select * from (${records}) records where ${further} or (${acrossNulls}) or (${tied})`;
}
