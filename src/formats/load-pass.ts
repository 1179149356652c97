import { UserError } from '../platform/user-error.js';
import { counted, formatCount } from '../platform/wording.js';
import { BinaryRows } from './binary-rows.js';
import { BadRowsError, place, shown } from './file-problems.js';
import { MAX_CELL_LENGTH, MAX_PROBLEMS, MAX_REJECTED_ROWS } from './limits.js';
import type { ColumnPlan, LoadPlan } from './load-plan.js';
import type { OpenTable } from './open-table.js';
import {
  extent,
  isBlank,
  type PlainLines,
  type PlainRequest,
  type Row,
  type RowBatch,
  WrongGuess,
} from './table-source.js';
import type { Refusal } from './values/conversion.js';

/** Each write wakes PostgreSQL, which costs as much as a few hundred rows. */
const BATCH_BYTES = 128 * 1024;

const TOO_LONG: Refusal = {
  reason: `is longer than the limit of ${formatCount(MAX_CELL_LENGTH)} characters in a cell`,
};

/** A row's value for a column: null, its text for PostgreSQL, or why it does not fit. */
export function valueIn(cells: Row, column: ColumnPlan): string | Refusal | null {
  const cell = cells[column.index] ?? '';
  if (column.keepsSpaces ? cell === '' : isBlank(cell)) return null;
  if (cell.length > MAX_CELL_LENGTH) return TOO_LONG;
  return cells.numbers?.[column.index] ? column.convertNumber(cell) : column.convert(cell);
}

export function tooManyRejected(fileName: string): UserError {
  const limit = formatCount(MAX_REJECTED_ROWS);
  return new UserError(`Nothing was loaded from ${fileName}. More than the limit of ${limit} rows would be rejected.`);
}

/** One reading of a file by a plan: checks every cell, and writes the rows for `COPY`. */
export class LoadPass {
  records = 0;
  firstLine = 1;
  lastLine = 0;
  readonly rejections = new Map<number, string>();
  private emptyRows = 0;
  private readonly problems: string[] = [];
  private readonly output: BinaryRows;

  constructor(
    private readonly table: OpenTable,
    private readonly plan: LoadPlan,
  ) {
    this.output = new BinaryRows(plan.columns.flatMap(({ attribute }) => attribute ?? []));
  }

  async *rows(): AsyncIterable<Buffer> {
    const { source, request } = this.table;
    for await (const batch of source.batches(this.plainRequest())) {
      if (batch.plain) this.addPlain(batch.plain);
      this.addBatch(batch);
      if (this.problems.length >= MAX_PROBLEMS) break;
      if (this.rejections.size > MAX_REJECTED_ROWS) throw tooManyRejected(request.fileName);
      request.onProgress?.(batch.fractionRead);
      const rows = this.output.size >= BATCH_BYTES && this.output.take();
      if (rows && this.problems.length === 0) yield rows;
    }
    if (this.problems.length > 0) throw new BadRowsError(request.fileName, this.problems);
    if (this.output.size > 0) yield this.output.take();
  }

  /** What the user should know of the rows, once all are read. */
  notes(): string[] {
    return this.emptyRows > 0 ? [`Passed over ${counted(this.emptyRows, 'empty row')}.`] : [];
  }

  /** Nothing, unless each of the file's columns is loaded, in the file's order. */
  private plainRequest(): PlainRequest | undefined {
    const columns = this.plan.columns.flatMap(({ index, plain }, at) => (plain && index === at ? plain : []));
    return columns.length === this.plan.columns.length ? { columns, leaves: 0 } : undefined;
  }

  private addPlain(lines: PlainLines): void {
    this.output.addPlain(lines, lines.firstLine + (this.table.request.linesBefore ?? 0));
    if (this.records === 0) this.firstLine = lines.firstLine;
    this.records += lines.count;
    this.lastLine = lines.firstLine + lines.count - 1;
  }

  private addBatch({ rows, lines }: RowBatch): void {
    const { header } = this.table.source;
    const width = extent(header);
    for (let row = 0; row < rows.length && this.problems.length < MAX_PROBLEMS; row++) {
      const cells = rows[row] ?? [];
      const line = lines[row] ?? 0;
      const filled = extent(cells);
      if (filled === 0 && cells.length < width) this.emptyRows++;
      else if (cells.length < width || filled > header.length) this.refuseRagged(cells, line, width);
      else this.addRecord(cells, line);
    }
  }

  private addRecord(cells: Row, line: number): void {
    const { output } = this;
    let isGood = true;
    output.startRow(line + (this.table.request.linesBefore ?? 0));
    for (const column of this.plan.columns) {
      const value = valueIn(cells, column);
      if (typeof value !== 'string' && value !== null) {
        if (column.isGuess) throw new WrongGuess();
        this.refuse(line, `${shown(cells[column.index] ?? '')} ${value.reason}.`, column.name);
        isGood = false;
      } else if (isGood && column.attribute) output.add(value);
    }
    if (!isGood) return output.dropRow();
    if (this.records++ === 0) this.firstLine = line;
    this.lastLine = line;
  }

  private refuseRagged(cells: Row, line: number, width: number): void {
    const { header, format } = this.table.source;
    const remedy = format === 'delimited' ? ': a value that holds the separator needs quotes' : '';
    const cause =
      cells.length < width
        ? `It starts with ${shown(cells[0] ?? '')}, and has no cell for ${shown(header[cells.length] ?? '')}.`
        : `${shown(cells[extent(cells) - 1] ?? '')} is in no column${remedy}.`;
    const counts = `the row has ${counted(cells.length, 'cell')}, but the header has ${counted(width, 'column')}`;
    this.refuse(line, `${counts}. ${cause}`);
  }

  private refuse(line: number, problem: string, column?: string): void {
    const { fileName, rejectsBadRows } = this.table.request;
    if (rejectsBadRows) addRejection(this.rejections, line, problem, column);
    else this.problems.push(`${place(fileName, line, column)}: ${problem}`);
  }
}

/** Enough of a row's problems to start on, and little enough that all rejections fit in memory. */
const MAX_REJECTION_LENGTH = 400;

export function addRejection(rejections: Map<number, string>, line: number, problem: string, column?: string): void {
  const before = rejections.get(line) ?? `Line ${line}:`;
  if (before.length > MAX_REJECTION_LENGTH) return;
  // The text is copied, since a slice of the file's would keep all of that in memory.
  rejections.set(line, Buffer.from(`${before} ${column === undefined ? '' : `${column}: `}${problem}`).toString());
}
