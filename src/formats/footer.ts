import { counted } from '../platform/wording.js';
import { AmbiguousFileError } from './ambiguous-file-error.js';
import { place, shown } from './file-problems.js';
import type { ReadRequest } from './table-reader.js';
import { extent, filledCells, type NumberedRow, type RowBatch, type TableSource } from './table-source.js';
import { addsUp, isLabelledTotal } from './totals.js';

/** How far from the end a footer is sought. */
const TAIL_ROWS = 12;
/** Empty rows included, of which a file may end in millions. */
const MAX_HELD_ROWS = 100_000;

interface Finding {
  readonly rows: readonly NumberedRow[];
  readonly warning?: string;
}

/** Keeps a file's last rows back until its end shows whether they are records. */
export class Footer {
  /** Known once the rows have been read to their end. */
  finding: Finding | undefined;

  constructor(
    private readonly source: TableSource,
    private readonly request: ReadRequest,
  ) {}

  /** The source's rows without the footer. */
  async *batches(): AsyncIterable<RowBatch> {
    const { options, kept } = this.request;
    const heldRows = TAIL_ROWS + (options.footerRows ?? kept?.footerRows ?? 0);
    let tail: NumberedRow[] = [];
    for await (const { rows, lines, fractionRead } of this.source.batches()) {
      const filled = (at: number): boolean => extent(rows[at] ?? []) > 0;
      let cut = rows.length;
      let held = 0;
      while (cut > 0 && held < heldRows) held += Number(filled(--cut));
      const more = rows.slice(cut).map((cells, at) => ({ cells, line: lines[cut + at] ?? 0 }));
      if (held < heldRows) {
        tail = [...tail, ...more];
        const start = tail.filter(({ cells }) => extent(cells) > 0).at(-heldRows);
        const settled = Math.max(start ? tail.indexOf(start) : 0, tail.length - MAX_HELD_ROWS);
        yield batchOf(tail.splice(0, settled), fractionRead);
        continue;
      }
      yield batchOf(tail, fractionRead);
      yield { rows: rows.slice(0, cut), lines: lines.slice(0, cut), fractionRead };
      tail = more;
    }
    this.finding ??= await this.find(tail);
    const firstLine = this.finding.rows[0]?.line ?? Infinity;
    const records = tail.filter(({ line }) => line < firstLine);
    yield batchOf(records, 1);
  }

  notes(): string[] {
    return (this.finding?.rows ?? []).map(
      ({ line, cells }) => `Passed over line ${line}, below the records: ${shown(filledCells(cells).join(' '))}.`,
    );
  }

  /** Which cells of the footer's first row are filled, and the words of its first. */
  get shape(): string | undefined {
    const first = this.finding?.rows[0];
    return first && shapeOf(first);
  }

  private async find(tail: readonly NumberedRow[]): Promise<Finding> {
    const { options, kept } = this.request;
    const filled = tail.filter(({ cells }) => extent(cells) > 0);
    const last = (count: number): NumberedRow[] => (count > 0 ? filled.slice(-count) : []);
    if (options.footerRows !== undefined) return { rows: last(options.footerRows) };
    if (kept?.footerRows === 0) return { rows: [] };
    const [asBefore] = last(kept?.footerRows ?? 0);
    if (asBefore && shapeOf(asBefore) === kept?.footerShape) return { rows: last(kept.footerRows ?? 0) };
    const found = await this.propose(tail, filled);
    if (!kept?.footerRows || found.rows.length > 0 || found.warning) return found;
    const footer = counted(kept.footerRows, 'footer row');
    return { rows: [], warning: `Earlier files had ${footer}. This one ends otherwise, so every row was loaded.` };
  }

  /** Passing over a record is worse than loading a total, so a footer needs evidence. */
  private async propose(tail: readonly NumberedRow[], filled: readonly NumberedRow[]): Promise<Finding> {
    const width = extent(this.source.header);
    const isRemark = ({ cells }: NumberedRow): boolean =>
      width > 2 && extent(cells) === 1 && (cells.length < width || /\p{L} /u.test(cells[0] ?? ''));
    const start = filled.findLastIndex((row) => !isRemark(row) && !isLabelledTotal(row.cells)) + 1;
    const ending = start > 0 ? filled.slice(start) : [];
    const followsGap = (row: NumberedRow): boolean => tail[tail.indexOf(row) - 1]?.cells.length === 0;
    const first = ending.find((row) => isLabelledTotal(row.cells) || followsGap(row));
    if (!first) return { rows: [] };
    const rows = ending.slice(ending.indexOf(first));
    const total = rows.findLast(({ cells }) => isLabelledTotal(cells));
    const passedOver = `Line ${first.line} and any below it were taken for a footer, and not loaded. If they are records, import the file with 0 footer rows.`;
    if (!total || total.cells.length < width || (await addsUp(this.source, total.cells, first.line)))
      return { rows, warning: passedOver };
    const label = shown(filledCells(total.cells)[0] ?? '');
    const records = filled.slice(0, start);
    const isSparse = records.every(({ cells }) => filledCells(cells).length > filledCells(total.cells).length);
    if (!isSparse && !followsGap(first)) {
      const warning = `Line ${total.line} starts with ${label}, and was loaded as a record. If it is a total, sums will count it too: roll this import back, and import the file with ${counted(rows.length, 'footer row')}.`;
      return { rows: [], warning };
    }
    throw new AmbiguousFileError(
      `${place(this.request.fileName, total.line)}: the row starts with ${label}, but is not the sum of those above it.`,
      'footerRows',
      [
        { value: String(rows.length), label: `It is a footer: pass over the last ${counted(rows.length, 'row')}` },
        { value: '0', label: 'It is a record: load every row' },
      ],
    );
  }
}

function shapeOf({ cells }: NumberedRow): string {
  const words = (filledCells(cells)[0] ?? '').toLowerCase().match(/\p{L}+/u) ?? '';
  return `${cells
    .slice(0, extent(cells))
    .map((cell) => Number(cell !== ''))
    .join('')} ${words[0] ?? ''}`;
}

function batchOf(rows: readonly NumberedRow[], fractionRead: number): RowBatch {
  return { rows: rows.map(({ cells }) => cells), lines: rows.map(({ line }) => line), fractionRead };
}
