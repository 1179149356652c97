import { headerName, looseKey } from './columns.js';
import { extent, filledCells, type Row } from './table-source.js';
import { conversion } from './values/convert.js';

/** How many rows that hold something may stand above the header. */
export const MAX_TITLE_ROWS = 50;

const VALUE_READERS = [
  conversion({ type: 'decimal' }, { decimal: '.' }),
  conversion({ type: 'decimal' }, { decimal: ',' }),
  conversion({ type: 'datetime' }, { dateOrder: 'dayFirst' }),
  conversion({ type: 'datetime' }, { dateOrder: 'monthFirst' }),
];

export interface Header {
  /** Its place among the rows. */
  readonly index: number;
  /** How many of the table's attributes it names. */
  readonly matches: number;
}

/** Finds the header among a file's first rows: the one that names most attributes, or else the first below any title. */
export function findHeader(
  rows: readonly Row[],
  attributeNames: readonly string[],
  needed: number,
): Header | undefined {
  const filled = rows.filter((row) => extent(row) > 0);
  const contenders = filled.slice(0, MAX_TITLE_ROWS + 1);
  const keys = new Set(attributeNames.map(looseKey));
  const matches = contenders.map(
    (row) => new Set(row.map((cell) => looseKey(headerName(cell))).filter((key) => keys.has(key))).size,
  );
  const most = Math.max(0, ...matches);
  const followsTitle = (row: Row, at: number): boolean =>
    at > 0 &&
    isHeaderBelowTitle(row, filled.slice(0, at), filled.slice(at + 1), rows[rows.indexOf(row) - 1] !== filled[at - 1]);
  // One record that happens to hold an attribute's name is no reason to pass over those above it.
  const header =
    most * 2 > needed ? contenders[matches.indexOf(most)] : (contenders.find(followsTitle) ?? contenders[0]);
  return header && { index: rows.indexOf(header), matches: matches[contenders.indexOf(header)] ?? 0 };
}

/** A wrong yes would lose records, and a wrong no only brings a complaint of ragged rows, so this asks for evidence. */
function isHeaderBelowTitle(row: Row, above: readonly Row[], below: readonly Row[], followsGap: boolean): boolean {
  const names = filledCells(row);
  const width = extent(row);
  if (names.length < 2 || names.some((name) => NO_VALUE.test(name))) return false;
  // "Account:" and its number, above a wider table.
  if (row[0]?.trimEnd().endsWith(':') && below.some((record) => extent(record) > width)) return false;
  if (row.isProse && labelsValues(below[0] ?? [], below.slice(1))) return false;
  if (above.some((title) => extent(title) > width && !title.isProse)) return false;
  if (below.filter((record) => record.length >= width).length * 2 < below.length) return false;
  if (below.length === 0 && !(followsGap && above.length === 1)) return false;
  const isLoneCell = (title: Row): boolean => filledCells(title).length === 1 && extent(title) < width;
  // "Name," over two columns may as well be a header with an empty name.
  const isPlainTitle = (title: Row): boolean => isLoneCell(title) && (title.length === 1 || width > 2);
  if (names.some(isValue)) {
    const isPivot = !isValue(names[0] ?? '') && names.filter(isValue).every((name) => PERIOD.test(name));
    return isPivot && above.every(followsGap ? isLoneCell : isPlainTitle);
  }
  const standsOverValues = valueColumns(row, below).length > 0;
  const isLabelled = (title: Row): boolean =>
    title[0]?.trimEnd().endsWith(':') === true ||
    (title.isProse === true && (standsOverValues || title.length > width)) ||
    (followsGap && standsOverValues && extent(title) < width) ||
    title.length < width ||
    filledCells(title).length * 2 <= names.length;
  if (followsGap || standsOverValues) return above.every((title) => isLoneCell(title) || isLabelled(title));
  return above.every(isPlainTitle) && below.length >= above.length;
}

/** The columns of a row under which there are only numbers or dates. */
export function valueColumns(row: Row, below: readonly Row[]): number[] {
  return [...row.keys()].filter((column) => {
    const cells = filledCells(below.map((record) => record[column] ?? '')).filter((cell) => !NO_VALUE.test(cell));
    return cells.length > 0 && cells.every(isValue);
  });
}

/** Words above numbers or dates, as names and units are. */
export function labelsValues(row: Row, below: readonly Row[]): boolean {
  if (filledCells(row).some((cell) => isValue(cell) || NO_VALUE.test(cell))) return false;
  return valueColumns(row, below).some((column) => row[column]);
}

/** What stands in a record for a missing number. */
const NO_VALUE = /^(?:#?n\/a|null|nan|none|unknown|tb[acd]|[-–?]+)$/i;

/** A year or a date, as the columns of a pivot table are named. */
const PERIOD = /^(?:(?:19|20)\d\d|\w+[-/.]\w+[-/.]\d+)$/;

/** A number or a date, which a column's name seldom is. */
export function isValue(cell: string): boolean {
  return VALUE_READERS.some((read) => typeof read(cell) === 'string');
}
