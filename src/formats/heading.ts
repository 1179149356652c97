import { UserError } from '../platform/user-error.js';
import { formatCount } from '../platform/wording.js';
import { findHeader, isValue } from './find-header.js';
import { shown } from './file-problems.js';
import { MAX_HEADER_LINE } from './limits.js';
import type { ReadRequest } from './table-reader.js';
import { extent, filledCells, type NumberedRow, type Row, type RowBatch } from './table-source.js';

/** How many rows below the header's place are enough to tell it. */
export const SAMPLE_ROWS = 200;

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
  const titles = rows.slice(0, index).map((cells, at) => ({ cells, line: lines[at] ?? 0 }));
  return {
    header,
    headerLine: lines[index] ?? 1,
    bodyIndex: index + 1,
    matches: index === found?.index ? found.matches : 0,
    titles: titles.filter(({ cells }) => extent(cells) > 0),
  };
}

function withoutHeader(rows: readonly Row[]): Heading | undefined {
  const first = rows.find((row) => extent(row) > 0);
  const header = first?.map((_, index) => `Column ${index + 1}`);
  return header && { header, headerLine: 0, bodyIndex: 0, matches: 0, titles: [] };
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
