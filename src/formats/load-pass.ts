import { counted, formatCount } from '../platform/wording.js';
import { CopyBuffer } from './copy-buffer.js';
import { fileRefusal, place, shown } from './file-problems.js';
import { MAX_CELL_LENGTH, MAX_PROBLEMS } from './limits.js';
import type { ColumnPlan, LoadPlan, OpenTable } from './load-plan.js';
import { extent, isBlank, type RowBatch } from './table-source.js';
import type { Refusal } from './values/conversion.js';

const TOO_LONG: Refusal = {
  reason: `is longer than the limit of ${formatCount(MAX_CELL_LENGTH)} characters in a cell`,
};

const TOTAL = /^(?:(?:grand |sub-?)?totals?|sum|summe|gesamt)\b/i;

/** A value beyond the first rows does not fit what they suggested. */
export class WrongGuess extends Error {}

/** One reading of a file by a plan: checks every cell, and writes the rows for `COPY`. */
export class LoadPass {
  records = 0;
  firstLine = 1;
  lastLine = 0;
  private emptyRows = 0;
  private lastRecord: readonly string[] = [];
  private readonly problems: string[] = [];
  private readonly output = new CopyBuffer();

  constructor(
    private readonly table: OpenTable,
    private readonly plan: LoadPlan,
  ) {}

  async *rows(): AsyncIterable<Buffer> {
    const { source, request } = this.table;
    for await (const batch of source.batches()) {
      this.addBatch(batch);
      if (this.problems.length >= MAX_PROBLEMS) break;
      const rows = this.output.take();
      request.onProgress?.(batch.fractionRead);
      if (this.problems.length === 0 && rows.length > 0) yield rows;
    }
    if (this.problems.length > 0) throw fileRefusal(request.fileName, this.problems);
  }

  /** What the user should know of the rows, once all are read. */
  notes(): string[] {
    return this.emptyRows > 0 ? [`Passed over ${counted(this.emptyRows, 'empty row')}.`] : [];
  }

  warnings(): string[] {
    const label = this.lastRecord.find((cell) => !isBlank(cell)) ?? '';
    if (!TOTAL.test(label)) return [];
    return [
      `Line ${this.lastLine} starts with ${shown(label)}, and was loaded as a record. If it is a total, sums will count it too: roll this import back, and import the file without that line.`,
    ];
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

  private addRecord(cells: readonly string[], line: number): void {
    const { output } = this;
    if (this.records++ === 0) this.firstLine = line;
    this.lastLine = line;
    this.lastRecord = cells;
    output.startRow(line);
    for (const column of this.plan.columns) {
      const cell = cells[column.index] ?? '';
      if (column.keepsSpaces ? cell === '' : isBlank(cell)) {
        if (column.attribute) output.addNull();
        continue;
      }
      const value = cell.length > MAX_CELL_LENGTH ? TOO_LONG : column.convert(cell);
      if (typeof value === 'string') output.add(value);
      else this.refuseValue(column, cell, line, value);
    }
    output.endRow();
  }

  private refuseValue({ name, isGuess }: ColumnPlan, cell: string, line: number, { reason }: Refusal): void {
    if (isGuess) throw new WrongGuess();
    this.problems.push(`${place(this.table.request.fileName, line, name)}: ${shown(cell)} ${reason}.`);
  }

  private refuseRagged(cells: readonly string[], line: number, width: number): void {
    const cause =
      cells.length < width
        ? `It starts with ${shown(cells[0] ?? '')}, and has no cell for ${shown(this.table.source.header[cells.length] ?? '')}.`
        : `${shown(cells[extent(cells) - 1] ?? '')} is in no column: a value that holds the separator needs quotes.`;
    const counts = `the row has ${counted(cells.length, 'cell')}, but the header has ${counted(width, 'column')}`;
    this.problems.push(`${place(this.table.request.fileName, line)}: ${counts}. ${cause}`);
  }
}
