import { editingView, typeLabel } from '../changes/editing-view.js';
import { isAudited } from '../engine/changes/editable.js';
import { UID, type Attribute, type Model, type Table } from '../engine/model.js';
import type { FileCell } from '../files/file-cells.js';
import type { Actor } from '../platform/context.js';
import { isNumber } from '../platform/value-type.js';
import { rowsHtml } from './cells.js';
import type { GridPage } from './grid-page.js';
import { gridAddress, type Edge, type GridState } from './grid-state.js';

/** What `records/grid` shows of a page of records. */
export function gridView(
  { model, table, actor }: { model: Model; table: Table; actor: Actor },
  state: GridState,
  { selection, records, firstRow, restarted }: GridPage,
  fileCells: readonly (FileCell | null)[],
): object {
  const path = `/tables/${table.id}`;
  const { range = table.defaultDataRange, history, sort } = state;
  const { timeZone } = model.system;
  const showsActive = !history && typeof range !== 'object';
  const editing = showsActive ? editingView(model, table, actor, selection.attributes) : null;
  const total = selection.pinned.records;
  const lastRow = firstRow + records.length - 1;
  const pageAt = (page: GridState['page']): string => gridAddress(path, { ...state, page });
  const beside = (side: Edge['side'], row: number): string =>
    pageAt({ side, place: records[row - firstRow]?.place ?? 0, row, of: total });
  const download = gridAddress(`${path}/download`, { ...state, page: undefined });
  return {
    columns: selection.attributes.map((attribute, at) => ({
      ...columnView(path, state, attribute, timeZone),
      generated: attribute.id === UID.id && !table.holdsFiles,
      number: isNumber(attribute.type) && !fileCells[at],
    })),
    rows: rowsHtml(selection.attributes, records, { path, firstRow, timeZone, stamps: !isAudited(table), fileCells }),
    editing: editing && { ...editing, range },
    history: (history || table.trackSupersededData || isAudited(table)) && {
      included: history,
      address: gridAddress(path, { range: state.range, history: !history, sort }),
    },
    ranges: RANGES.map(({ value, ...words }) => ({
      ...words,
      current: range === value,
      address: gridAddress(path, { range: value, history, sort }),
    })),
    recordsetId: typeof range === 'object' ? range.recordsetId : null,
    /** A run or import has been made, and it may have held no records. */
    hasRecordset: selection.pinned.recordsetId !== null,
    downloads: DOWNLOADS.map(({ label, format }) => ({
      label,
      address: `${download}${download.includes('?') ? '&' : '?'}format=${format}`,
    })),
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

const DOWNLOADS = [
  { label: 'CSV', format: 'csv' },
  { label: 'Excel', format: 'xlsx' },
  { label: 'JSON', format: 'json' },
] as const;

const RANGES = [
  { value: 'latest', label: 'Latest', help: 'The records of the last run or import' },
  { value: 'all', label: 'All', help: 'The records of every run and import' },
] as const;

/** A click goes from unsorted to ascending, to descending, and back. */
function columnView(path: string, state: GridState, attribute: Attribute, timeZone: string): object {
  const [{ range, history, sort }, { id, name, primaryKey }] = [state, attribute];
  const sorted = sort?.attributeId === id ? sort : undefined;
  const next = sorted?.descending ? undefined : { attributeId: id, descending: sorted !== undefined };
  return {
    name,
    primaryKey,
    type: typeLabel(attribute, timeZone),
    order: sorted && (sorted.descending ? 'descending' : 'ascending'),
    address: gridAddress(path, { range, history, sort: next }),
  };
}
