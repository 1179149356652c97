import { sql } from '../../platform/sql.js';
import { recordsAtSql } from '../storage/records.js';
import { countRows, quickCount } from './count.js';
import { nextRecordsSql, type Cursor } from './in-order.js';
import { orderSql } from './ordering.js';
import type { Reading } from './reading.js';
import { finishRows, readGroups, readRecords, type BareRow, type Row } from './rows.js';
import { Rules } from './rules.js';
import { Stretches } from './stretches.js';

export type { Row } from './rows.js';

export const PAGE_SIZE = 100;

/** The row that a page lies next to. Pages go by key, so its number has to be carried along. */
export interface Edge {
  readonly side: 'after' | 'before';
  readonly place: number;
  readonly row: number;
  /** How many records the range held, before any filter, when it had that number. */
  readonly of: number;
}

/** Unset: the first. */
export type PageChoice = Edge | 'last' | undefined;

export interface Page {
  readonly rows: readonly Row[];
  readonly firstRow: number;
  /** Null where it has yet to be counted. */
  readonly total: number | null;
  readonly previous?: Edge;
  readonly next?: Edge;
  /** The page that was asked for belonged to records that have since changed, so this is the first. */
  readonly restarted: boolean;
  /** Why some formatting rules are not applied. */
  readonly failures: readonly string[];
}

interface Found {
  readonly rows: readonly BareRow[];
  readonly firstRow: number;
  readonly hasNext: boolean;
  readonly total?: number | null;
}

type Finder = (reading: Reading, rules: Rules, page: PageChoice, size: number) => Promise<Found | null>;

export async function readRows(reading: Reading, page?: PageChoice, size = PAGE_SIZE): Promise<Page> {
  const { pinned, marks, grouped } = reading;
  const rules = new Rules(reading);
  const find: Finder = grouped ? findGroups : findRecords;
  const isEmpty = pinned.records === 0 || marks.length > 0;
  const holds =
    typeof page !== 'object' ||
    (page.of === pinned.records && page.place >= pinned.firstVersion && page.place <= pinned.lastVersion);
  const asked = !isEmpty && holds ? await find(reading, rules, page, size) : null;
  const found = asked ?? (isEmpty ? null : await find(reading, rules, undefined, size));
  if (!found) return { rows: [], firstRow: 1, total: 0, restarted: false, failures: rules.failures };
  const { firstRow, hasNext } = found;
  const rows = await finishRows(reading, rules, found.rows);
  const beside = (side: Edge['side'], at: number): Edge => ({
    ...{ side, place: rows[at]?.place ?? 0, row: firstRow + at, of: pinned.records },
  });
  return {
    ...{ rows, firstRow, restarted: !asked, failures: rules.failures },
    total: firstRow === 1 && !hasNext ? rows.length : (found.total ?? (await quickCount(reading))),
    previous: firstRow > 1 ? beside('before', 0) : undefined,
    next: hasNext ? beside('after', rows.length - 1) : undefined,
  };
}

const findRecords: Finder = async (reading, rules, page, size) => {
  const stretches = reading.relation.isFiltered || reading.keys.length > 0 ? new Stretches(reading) : null;
  const read = (cursor: Cursor, count: number): Promise<BareRow[]> =>
    stretches ? readFound(reading, rules, stretches, cursor, count) : readInOrder(reading, rules, cursor, count);
  if (page === 'last') {
    const [total, last] = await Promise.all([stretches?.total ?? countRows(reading), read({ backwards: true }, size)]);
    const rows = last.slice(0, total % size || size).reverse();
    return { rows, total, firstRow: Math.max(1, total - rows.length + 1), hasNext: false };
  }
  const backwards = page?.side === 'before';
  const found = await read({ backwards, place: page?.place }, size + 1);
  const [rows, hasMore] = [found.slice(0, size), found.length > size];
  if (page && rows.length === 0) return null;
  const total = stretches?.total;
  if (!backwards) return { rows, total, firstRow: (page?.row ?? 0) + 1, hasNext: hasMore };
  // An edit can move records into or out of a filter, after which a carried row number is a little out.
  return { rows: rows.reverse(), total, firstRow: hasMore ? Math.max(2, page.row - size) : 1, hasNext: true };
};

/** Nearest first. */
async function readInOrder(reading: Reading, rules: Rules, cursor: Cursor, count: number): Promise<BareRow[]> {
  const candidates = nextRecordsSql(reading.selection, cursor, count);
  const order = orderSql([], cursor.backwards);
  const rows = await readRecords(
    reading,
    rules,
    sql`select * from (${candidates}) records order by ${order} limit ${count}`,
  );
  return rows.sort((a, b) => (cursor.backwards ? b.place - a.place : a.place - b.place));
}

async function readFound(
  reading: Reading,
  rules: Rules,
  stretches: Stretches,
  cursor: Cursor,
  count: number,
): Promise<BareRow[]> {
  const places = await stretches.beyond(cursor, count);
  if (!places?.length) return [];
  const rows = await readRecords(reading, rules, recordsAtSql(reading.pinned, reading.selection.attributes, places));
  const byPlace = new Map(rows.map((row) => [row.place, row]));
  return places.flatMap((place) => byPlace.get(place) ?? []);
}

const findGroups: Finder = async (reading, rules, page, size) => {
  let offset = 0;
  if (page === 'last')
    offset = Math.floor(Math.max(0, (await readGroups(reading, rules, 0, size)).total - 1) / size) * size;
  else if (page) offset = page.side === 'after' ? page.row : Math.max(0, page.row - 1 - size);
  const { rows, total } = await readGroups(reading, rules, offset, size);
  if (rows.length === 0 && offset > 0) return null;
  return { rows, total, firstRow: offset + 1, hasNext: offset + rows.length < total };
};
