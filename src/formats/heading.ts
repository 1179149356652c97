import { UserError } from '../platform/user-error.js';
import { formatCount } from '../platform/wording.js';
import { AmbiguousFileError, type Reading } from './ambiguous-file-error.js';
import { findHeader, isValue, labelsValues, valueColumns } from './find-header.js';
import { place, shown } from './file-problems.js';
import { isUnitsRow } from './labels.js';
import { MAX_HEADER_LINE } from './limits.js';
import type { ReadRequest } from './table-reader.js';
import { extent, filledCells, type NumberedRow, type Row, type RowBatch } from './table-source.js';

/** How many rows below the header's place are enough to tell it. */
export const SAMPLE_ROWS = 200;
/** How far below a supposed header the empty row that ends a title may be. */
const TITLE_BLOCK_ROWS = 12;

type Sample = Pick<RowBatch, 'rows' | 'lines'>;

/** The top of a file of rows: its header, and what stands above that. */
export interface Heading {
  readonly header: Row;
  readonly headerLine: number;
  /** The place among the rows of the first below the header. */
  readonly bodyIndex: number;
  /** How many of the table's attributes the header names. */
  readonly matches: number;
  readonly titles: readonly NumberedRow[];
  /** The first rows below the header. */
  readonly below: readonly NumberedRow[];
  /** Of a row of units directly below the header. */
  readonly unitsLine?: number;
  /** Its line was neither chosen nor kept. */
  readonly isGuess: boolean;
}

/** The last line that a chosen header may be on. */
export function chosenHeaderLine({ options, kept }: ReadRequest): number {
  return options.headerRow ?? kept?.headerRow ?? 0;
}

/** Titles grow and shrink from month to month, so a row that names the attributes beats the line that was kept. */
export function findHeading({ rows, lines }: Sample, request: ReadRequest): Heading | undefined {
  const { options, kept, attributes = [] } = request;
  const headers = [...(options.columns ?? []), ...(kept?.columns ?? [])].map(({ header }) => header);
  const names = attributes.length > 0 ? [...attributes.map(({ name }) => name), ...headers] : [];
  const needed = attributes.filter(({ optional }) => !optional).length || attributes.length;
  const found = findHeader(rows, names, needed);
  const isNamed = found !== undefined && found.matches * 2 > needed;
  const line = options.headerRow ?? (isNamed ? undefined : kept?.headerRow);
  if (line === 0) return withoutHeader(rows);
  const index = line === undefined ? found?.index : lines.indexOf(line);
  const header = rows[index ?? -1];
  if (index === undefined || !header || extent(header) === 0) return undefined;
  const numbered = rows.map((cells, at) => ({ cells, line: lines[at] ?? 0 }));
  const [next, ...rest] = numbered.slice(index + 1);
  return {
    header,
    headerLine: lines[index] ?? 1,
    unitsLine: next && isUnitsRow(next.cells, header, filledRows(rest)) ? next.line : undefined,
    bodyIndex: index + 1,
    matches: index === found?.index ? found.matches : 0,
    titles: numbered.slice(0, index).filter(({ cells }) => extent(cells) > 0),
    below: numbered.slice(index + 1),
    isGuess: line === undefined && lines[index] !== kept?.headerRow,
  };
}

function withoutHeader(rows: readonly Row[]): Heading | undefined {
  const first = rows.find((row) => extent(row) > 0);
  const header = first?.map((_, index) => `Column ${index + 1}`);
  return header && { header, headerLine: 0, bodyIndex: 0, matches: 0, titles: [], below: [], isGuess: false };
}

export function noHeading(request: ReadRequest, what = request.fileName): UserError {
  const line = chosenHeaderLine(request);
  if (line > 0) return new UserError(`${what} has nothing on line ${line}, which was chosen as the header row.`);
  return new UserError(`${what} is empty, or has no header in its first ${formatCount(MAX_HEADER_LINE)} lines.`);
}

export function headingNotes({ titles, header, headerLine }: Heading, { attributes, options }: ReadRequest): string[] {
  const notes = titles.map(
    ({ line, cells }) => `Passed over line ${line}, above the header: ${shown(filledCells(cells).join(' '))}.`,
  );
  if (!attributes && options.headerRow === undefined && header.some(isValue)) {
    notes.push(`Line ${headerLine} was taken as the header, although it holds numbers or dates.`);
  }
  return notes;
}

/** Asks where records stand directly above the header, or another header below what may be a title or groups. */
export function requireClearHeading(heading: Heading, { fileName, attributes }: ReadRequest): void {
  const { header, headerLine, titles, below } = heading;
  if (!heading.isGuess) return;
  const reading = (line: number, cells: Row): Reading => ({
    value: String(line),
    label: `The header is line ${line}: ${shown(filledCells(cells).join(' '))}`,
  });
  const above = titles.at(-1);
  if (attributes && above?.line === headerLine - 1 && isLikeRecords(above.cells, header, filledRows(below))) {
    throw new AmbiguousFileError(
      `${place(fileName, above.line)}: the row looks like a record, but stands above the header. If it is one, move the header to the top.`,
      'headerRow',
      [reading(headerLine, header)],
    );
  }
  const rival = attributes ? undefined : rivalHeader(heading);
  if (!rival) return;
  throw new AmbiguousFileError(
    `${place(fileName, rival.line)}: the row looks like a header, but so does line ${headerLine}.`,
    'headerRow',
    [reading(rival.line, rival.cells), reading(headerLine, header)],
  );
}

/** A row that may as well be the header: after the empty row that ends a title, or under names of groups of columns. */
function rivalHeader({ header, below, unitsLine }: Heading): NumberedRow | undefined {
  const mayBeGroups = !unitsLine && filledCells(below[0]?.cells ?? []).length > filledCells(header).length;
  const gap = below.slice(0, TITLE_BLOCK_ROWS).findIndex(({ cells }) => cells.length === 0);
  const isFull = ({ cells }: NumberedRow): boolean => filledCells(cells).length >= extent(header);
  const headerFrom = (start: number): NumberedRow | undefined => {
    const [rival, ...rest] = below.slice(start).filter(({ cells }) => extent(cells) > 0);
    const isHeader = rival && [...below.slice(0, start), rival].every(isFull);
    return isHeader && labelsValues(rival.cells, filledRows(rest)) ? rival : undefined;
  };
  return (mayBeGroups ? headerFrom(0) : undefined) ?? (gap < 0 ? undefined : headerFrom(gap));
}

function isLikeRecords(row: Row, header: Row, records: readonly Row[]): boolean {
  if (extent(row) !== extent(header) || row[0]?.endsWith(':') || row.isProse) return false;
  const isDate = (cell = ''): boolean => /\d[-/.]\w+[-/.]\d/.test(cell);
  const columns = valueColumns(header, records);
  return (
    columns.length > 0 &&
    columns.every((at) => isValue(row[at] ?? '') && records.some((record) => isDate(record[at]) === isDate(row[at])))
  );
}

/** What the rows alone cannot settle: a title from a header with empty names, and units from a record's words. */
export function headingWarnings(heading: Heading, { attributes }: ReadRequest): string[] {
  const { header, headerLine, titles, below, isGuess } = heading;
  if (attributes || heading.unitsLine) return [];
  const [first, ...rest] = below;
  if (first?.line === headerLine + 1 && labelsValues(first.cells, filledRows(rest))) {
    return [
      `Line ${first.line} has words above numbers or dates, so those columns are text. If it holds units or more names, delete it from the file.`,
    ];
  }
  const title = titles.at(-1);
  if (!isGuess || title?.line !== headerLine - 1 || valueColumns(header, filledRows(below)).length > 0) return [];
  return [
    `Line ${title.line} was taken for a title, and line ${headerLine} for the header. If line ${headerLine} is a record, import the file with header row ${title.line}.`,
  ];
}

function filledRows(rows: readonly NumberedRow[]): Row[] {
  return rows.map(({ cells }) => cells).filter((cells) => extent(cells) > 0);
}

/** The rows among which a header is sought. */
export function headingSample({ rows, lines }: Sample, request: ReadRequest): Sample {
  const first = rows.findIndex((row) => extent(row) > 0);
  const end = Math.max(first, chosenHeaderLine(request)) + SAMPLE_ROWS;
  return { rows: rows.slice(0, end), lines: lines.slice(0, end) };
}

export async function readHeadingSample(batches: AsyncIterable<RowBatch>, request: ReadRequest): Promise<Sample> {
  let rows: readonly Row[] = [];
  let lines: readonly number[] = [];
  for await (const batch of batches) {
    rows = rows.concat(batch.rows);
    lines = lines.concat(batch.lines);
    if (headingSample({ rows, lines }, request).rows.length < rows.length && rows.some((row) => extent(row) > 0)) break;
    if (rows.length > MAX_HEADER_LINE) break;
  }
  return headingSample({ rows, lines }, request);
}
