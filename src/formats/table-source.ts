export interface RowBatch {
  /** Cells without their padding. An empty row has no cells: one with empty cells is a record of nulls. */
  readonly rows: readonly (readonly string[])[];
  /** The line on which each row starts. */
  readonly lines: readonly number[];
  readonly fractionRead: number;
}

/** What a file format supplies. Matching columns, inferring types and converting values are the same for all. */
export interface TableSource {
  readonly header: readonly string[];
  readonly headerLine: number;
  /**
   * What the format suggests for a number that either decimal mark would read: always a point, a point in `1.234`
   * with `1,234` left open, or nothing.
   */
  readonly decimalHint: 'point' | 'pointIfWritten' | 'none';
  readonly notes: readonly string[];
  /** The rows below the header, from the start on each call. */
  batches(): AsyncIterable<RowBatch>;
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
