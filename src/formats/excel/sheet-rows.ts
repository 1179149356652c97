import type { Attributes } from 'saxen';
import { UserError } from '../../platform/user-error.js';
import { formatCount } from '../../platform/wording.js';
import { place } from '../file-problems.js';
import { MAX_COLUMNS, MAX_HEADER_LINE, MAX_ROW_LENGTH } from '../limits.js';
import type { Row, RowBatch } from '../table-source.js';
import { dateText, GENERAL, numberText } from './cell-styles.js';
import type { Sheet, Workbook } from './workbook.js';
import { type PartListener, streamPart, unescapeText } from './xml-part.js';

const LETTER_A = 0x41;

/** One reading of a sheet. A row has cells up to its last that holds something, and at least `width`. */
export class SheetRows implements PartListener {
  /** Cells such as `#N/A`, which are read as that text. */
  readonly errors: { count: number; line: number; text: string } = { count: 0, line: 0, text: '' };
  /** The rows on which merged cells start. A sheet lists them after its last row. */
  readonly mergedLines = new Set<number>();
  private rows: Row[] = [];
  private lines: number[] = [];
  private line = 0;
  private cells: string[] = [];
  private numbers: boolean[] = [];
  private rowLength = 0;
  private column = -1;
  private cell: Attributes = {};
  private value = '';
  private hasFormula = false;
  private firstZero: { line: number; cell: Attributes } | undefined;
  private hasResult = false;
  private isValue = false;
  private isPhonetic = false;

  constructor(
    private readonly workbook: Workbook,
    private readonly sheet: Sheet,
    private readonly width = 0,
  ) {}

  async *batches(): AsyncIterable<RowBatch> {
    for await (const fractionRead of streamPart(this.sheet.part, this)) {
      yield { rows: this.rows, lines: this.lines, fractionRead };
      this.rows = [];
      this.lines = [];
    }
  }

  /** Programs that cannot calculate store 0 for every formula. To be called once the rows are read. */
  requireCalculated(): void {
    if (!this.workbook.awaitsCalculation || !this.firstZero || this.hasResult) return;
    this.refuseUncalculated(this.firstZero.cell, this.firstZero.line);
  }

  open(name: string, attributes: () => Attributes): void {
    if (name === 'c') {
      this.cell = attributes();
      this.column = this.cell.r ? columnOf(this.cell.r) : this.column + 1;
      this.value = '';
      this.hasFormula = false;
    } else if (name === 'v' || name === 't') this.isValue = !this.isPhonetic;
    else if (name === 'row') this.startRow(Number(attributes().r ?? this.line + 1));
    else if (name === 'f') this.hasFormula = true;
    else if (name === 'rPh') this.isPhonetic = true;
    else if (name === 'mergeCell' && this.mergedLines.size < MAX_HEADER_LINE)
      this.mergedLines.add(Number(/\d+/.exec(attributes().ref ?? '')?.[0]));
  }

  text(text: string): void {
    if (!this.isValue) return;
    this.value += text;
    this.rowLength += text.length;
    if (this.rowLength > MAX_ROW_LENGTH)
      this.refuse(`the row is longer than the limit of ${formatCount(MAX_ROW_LENGTH)} characters`);
  }

  close(name: string): void {
    this.isValue = false;
    if (name === 'c') this.endCell();
    else if (name === 'row') this.endRow();
    else if (name === 'rPh') this.isPhonetic = false;
  }

  private startRow(line: number): void {
    if (!(line > this.line && Number.isInteger(line))) this.refuse('the rows after it are out of order');
    // A sheet leaves its empty rows out. One stands for them, since a gap sets titles and footers apart.
    if (line > this.line + 1) this.addRow([], this.line + 1);
    this.line = line;
    this.column = -1;
    this.rowLength = 0;
    this.cells = [];
    this.numbers = [];
  }

  private endRow(): void {
    const cells: string[] & { numbers?: boolean[] } = this.cells;
    if (cells.length > 0 || this.workbook.isExport) while (cells.length < this.width) cells.push('');
    cells.numbers = this.numbers;
    this.addRow(cells, this.line);
  }

  private addRow(cells: Row, line: number): void {
    this.rows.push(cells);
    this.lines.push(line);
  }

  private endCell(): void {
    const text = this.cellText();
    if (text === '') return;
    const { cells, column } = this;
    if (column >= MAX_COLUMNS) this.refuse(`there are more than the limit of ${formatCount(MAX_COLUMNS)} columns`);
    if (column < 0) this.refuse('a cell has no place');
    while (cells.length < column) cells.push('');
    cells[column] = text;
  }

  private cellText(): string {
    const { value, cell, workbook } = this;
    const { t: type = 'n' } = cell;
    if (value === '') {
      if (!this.hasFormula || type === 'str' || type === 'inlineStr') return '';
      this.refuseUncalculated(cell, this.line);
    }
    if (this.hasFormula && value === '0') this.firstZero ??= { line: this.line, cell };
    else if (this.hasFormula) this.hasResult = true;
    switch (type) {
      case 'n':
        return this.numberOrDate();
      case 's':
        return this.tidied(workbook.texts.at(Number(value)) ?? this.refuse('a cell has lost its text'));
      case 'b':
        return value === '1' || value === 'true' ? 'true' : 'false';
      case 'e':
        if (this.errors.count++ === 0) Object.assign(this.errors, { line: this.line, text: value });
        return value;
      case 'd':
        return workbook.styles[Number(cell.s)]?.kind === 'date' ? value.replace(/T[0:.]+Z?$/, '') : value;
      default:
        return this.tidied(unescapeText(value));
    }
  }

  private numberOrDate(): string {
    const { value, cell, workbook } = this;
    const style = workbook.styles[Number(cell.s ?? 0)] ?? GENERAL;
    const date = style.kind === 'number' ? undefined : dateText(value, style, workbook.dateSystem);
    if (date !== undefined) return date;
    this.numbers[this.column] = true;
    return numberText(value, style);
  }

  private tidied(text: string): string {
    return this.workbook.isExport ? text : text.trim();
  }

  private refuseUncalculated({ r = 'a cell' }: Attributes, line: number): never {
    this.refuse(`the formula in ${r} has no value yet. Open the workbook in Excel and save it again`, line);
  }

  private refuse(reason: string, line = this.line): never {
    throw new UserError(`${place(this.sheet.part.fileName, line)}: ${reason}.`);
  }
}

/** `C7` is in column 2. */
function columnOf(reference: string): number {
  let column = 0;
  for (let at = 0; reference.charCodeAt(at) >= LETTER_A; at++) column = column * 26 + (reference.charCodeAt(at) & 0x1f);
  return column - 1;
}
