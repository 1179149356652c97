import { readPage, type PageRecord } from '../engine/reading/page.js';
import type { Selection } from '../engine/reading/selection.js';
import type { Database } from '../platform/database/database.js';
import type { Edge, GridState } from './grid-state.js';

const PAGE_SIZE = 100;

export interface GridPage {
  readonly selection: Selection;
  readonly records: readonly PageRecord[];
  readonly firstRow: number;
  /** The page that was asked for belonged to records that have since changed, so this is the first. */
  readonly restarted: boolean;
}

export async function readGridPage(db: Database, selection: Selection, page: GridState['page']): Promise<GridPage> {
  const total = selection.pinned.records;
  if (total === 0) return { selection, records: [], firstRow: 1, restarted: false };
  if (page === 'last') {
    const records = await readPage(db, selection, { backwards: true }, total % PAGE_SIZE || PAGE_SIZE);
    return { selection, records, firstRow: total - records.length + 1, restarted: false };
  }
  if (page && stillHolds(page, selection)) {
    const backwards = page.side === 'before';
    const records = await readPage(db, selection, { backwards, place: page.place }, PAGE_SIZE);
    const firstRow = backwards ? page.row - records.length : page.row + 1;
    if (records.length > 0 && firstRow > 0) return { selection, records, firstRow, restarted: false };
  }
  const records = await readPage(db, selection, { backwards: false }, PAGE_SIZE);
  return { selection, records, firstRow: 1, restarted: page !== undefined };
}

function stillHolds({ place, of }: Edge, { pinned }: Selection): boolean {
  return of === pinned.records && place >= pinned.firstVersion && place <= pinned.lastVersion;
}
