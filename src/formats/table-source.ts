import type { OptionName, ReadOptions } from './read-options.js';
import type { Plain } from './values/plain.js';

/** Cells without their padding. An empty row has no cells: one with empty cells is a record of nulls. */
export type Row = readonly string[] & {
  /** The cells that the format itself holds as numbers. They have a decimal point, whatever the file's text has. */
  readonly numbers?: readonly boolean[];
  /** It stands at the top of the file, and its commas look like those of a sentence. */
  readonly isProse?: boolean;
};

/** Asks for runs of plain lines as they are, where the format has such. */
export interface PlainRequest {
  /** One for each of the file's columns. */
  readonly columns: readonly Plain[];
  /** So many of each run's last lines are still split into rows. */
  readonly leaves: number;
}

/** Lines that are each one record, and need no conversion. */
export interface PlainLines {
  readonly text: string;
  readonly separator: string;
  readonly firstLine: number;
  readonly count: number;
}

export interface RowBatch {
  /** They come before the rows. */
  readonly plain?: PlainLines;
  readonly rows: readonly Row[];
  /** The line on which each row starts. It rises from each row to the next. */
  readonly lines: readonly number[];
  readonly fractionRead: number;
}

/** What a guess rests on: as few rows as will do, or all. */
export type Evidence = 'firstRows' | 'wholeFile';

/** Something beyond the first rows does not fit what they suggested. */
export class WrongGuess extends Error {}

/** What a file format supplies. Matching columns, inferring types and converting values are the same for all. */
export interface TableSource {
  readonly format: 'delimited' | 'fixedWidth' | 'excel' | 'json' | 'xml';
  readonly header: readonly string[];
  /** 0 where no line holds the header. */
  readonly headerLine: number;
  /** Of a row of units directly below the header. */
  readonly unitsLine?: number;
  /** What stands between the cells of delimited text. */
  readonly separator?: string;
  /**
   * What the format suggests for a number that either decimal mark would read: always a point, a point in `1.234`
   * with `1,234` left open, or nothing.
   */
  readonly decimalHint: 'point' | 'pointIfWritten' | 'none';
  /** The file says that Millrace wrote it. */
  readonly isExport?: boolean;
  /** The options that it is read with, whether chosen or worked out. */
  readonly found: ReadOptions;
  /** The values that an option could have in this file. */
  readonly offered?: Partial<Record<OptionName, readonly string[]>>;
  /** The rows that hold something above the header. */
  readonly titles?: readonly NumberedRow[];
  readonly notes: readonly string[];
  /** Complete once the rows have been read. */
  warnings?(): string[];
  /** The rows below the header, from the start on each call. */
  batches(plain?: PlainRequest): AsyncIterable<RowBatch>;
}

export interface NumberedRow {
  readonly line: number;
  readonly cells: Row;
}

export function isBlank(cell: string): boolean {
  return cell === '' || (!isVisibleAscii(cell.charCodeAt(0)) && cell.trim() === '');
}

export function isVisibleAscii(code: number): boolean {
  return code > 0x20 && code < 0x7f;
}

/** The number of cells up to the last that holds something. */
export function extent(cells: readonly string[]): number {
  let end = cells.length;
  while (end > 0 && isBlank(cells[end - 1] ?? '')) end--;
  return end;
}

export function filledCells(cells: readonly string[]): string[] {
  return cells.filter((cell) => !isBlank(cell));
}

export function rowsBelow(line: number, batch: RowBatch): RowBatch {
  if ((batch.lines[0] ?? Infinity) > line) return batch;
  const skipped = batch.lines.filter((each) => each <= line).length;
  return { ...batch, rows: batch.rows.slice(skipped), lines: batch.lines.slice(skipped) };
}
