import { UID, type Attribute, type Table } from '../engine/model.js';
import { isNumber, SCALAR_TYPES } from '../platform/value-type.js';
import { rowsHtml } from './cells.js';
import type { GridPage } from './grid-page.js';
import { gridAddress, type Edge, type GridState } from './grid-state.js';

/** What `records/grid` shows of a page of records. */
export function gridView(
  table: Table,
  state: GridState,
  { selection, records, firstRow, restarted }: GridPage,
): object {
  const path = `/tables/${table.id}`;
  const { range = table.defaultDataRange, sort } = state;
  const total = selection.pinned.records;
  const lastRow = firstRow + records.length - 1;
  const pageAt = (page: GridState['page']): string => gridAddress(path, { ...state, page });
  const beside = (side: Edge['side'], row: number): string =>
    pageAt({ side, place: records[row - firstRow]?.place ?? 0, row, of: total });
  return {
    columns: selection.attributes.map((attribute) => columnView(path, state, attribute)),
    rows: rowsHtml(selection.attributes, records, firstRow),
    ranges: RANGES.map(({ value, ...words }) => ({
      ...words,
      current: range === value,
      address: gridAddress(path, { range: value, sort }),
    })),
    recordsetId: typeof range === 'object' ? range.recordsetId : null,
    /** A run or import has been made, and it may have held no records. */
    hasRecordset: selection.pinned.recordsetId !== null,
    download: gridAddress(`${path}/download`, { ...state, page: undefined }),
    restarted,
    firstRow,
    lastRow,
    total,
    pager: [
      { label: 'First page', icon: 'chevrons-left', address: firstRow > 1 && pageAt(undefined) },
      { label: 'Previous page', icon: 'chevron-left', address: firstRow > 1 && beside('before', firstRow) },
      { label: 'Next page', icon: 'chevron-right', address: lastRow < total && beside('after', lastRow) },
      { label: 'Last page', icon: 'chevrons-right', address: lastRow < total && pageAt('last') },
    ],
  };
}

const RANGES = [
  { value: 'latest', label: 'Latest', help: 'The records of the last run or import' },
  { value: 'all', label: 'All', help: 'The records of every run and import' },
] as const;

/** A click goes from unsorted to ascending, to descending, and back. */
function columnView(path: string, { range, sort }: GridState, { id, name, type, primaryKey }: Attribute): object {
  const sorted = sort?.attributeId === id ? sort : undefined;
  const next = sorted?.descending ? undefined : { attributeId: id, descending: sorted !== undefined };
  return {
    name,
    primaryKey,
    generated: id === UID.id,
    type: type === 'datetime' ? 'Datetime, UTC' : SCALAR_TYPES[type].label,
    number: isNumber(type),
    order: sorted && (sorted.descending ? 'descending' : 'ascending'),
    address: gridAddress(path, { range, sort: next }),
  };
}
