import { counted } from '../platform/wording.js';
import { shown } from './file-problems.js';
import { findFooter, type FooterFinding } from './find-footer.js';
import type { ReadRequest } from './table-reader.js';
import {
  extent,
  filledCells,
  type NumberedRow,
  type PlainRequest,
  type RowBatch,
  type TableSource,
} from './table-source.js';

/** How far from the end a footer is sought. */
const TAIL_ROWS = 12;
/** Empty rows included, of which a file may end in millions. */
const MAX_HELD_ROWS = 100_000;

/** Keeps a file's last rows back until its end shows whether they are records. */
export class Footer {
  /** Known once the rows have been read to their end. */
  finding: FooterFinding | undefined;

  constructor(
    private readonly source: TableSource,
    private readonly request: ReadRequest,
  ) {}

  /** The source's rows without the footer. */
  async *batches(asked?: PlainRequest): AsyncIterable<RowBatch> {
    const { options, kept } = this.request;
    const heldRows = TAIL_ROWS + (options.footerRows ?? kept?.footerRows ?? 0);
    let tail: NumberedRow[] = [];
    for await (const { plain, rows, lines, fractionRead } of this.source.batches(
      asked && { ...asked, leaves: heldRows },
    )) {
      const filled = (at: number): boolean => extent(rows[at] ?? []) > 0;
      let cut = rows.length;
      let held = 0;
      while (cut > 0 && held < heldRows) held += Number(filled(--cut));
      const more = rows.slice(cut).map((cells, at) => ({ cells, line: lines[cut + at] ?? 0 }));
      if (held < heldRows && !plain) {
        tail = [...tail, ...more];
        const start = tail.filter(({ cells }) => extent(cells) > 0).at(-heldRows);
        const settled = Math.max(start ? tail.indexOf(start) : 0, tail.length - MAX_HELD_ROWS);
        yield batchOf(tail.splice(0, settled), fractionRead);
        continue;
      }
      yield batchOf(tail, fractionRead);
      yield { plain, rows: rows.slice(0, cut), lines: lines.slice(0, cut), fractionRead };
      tail = more;
    }
    this.finding ??= await this.find(tail);
    const firstLine = this.finding.rows[0]?.line ?? Infinity;
    const records = tail.filter(({ line }) => line < firstLine);
    // One at a time, since each may be as long as a row can be.
    for (const record of records) yield batchOf([record], 1);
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

  private async find(tail: readonly NumberedRow[]): Promise<FooterFinding> {
    const { options, kept } = this.request;
    const filled = tail.filter(({ cells }) => extent(cells) > 0);
    const last = (count: number): NumberedRow[] => (count > 0 ? filled.slice(-count) : []);
    if (options.footerRows !== undefined) return { rows: last(options.footerRows) };
    if (kept?.footerRows === 0) return { rows: [] };
    const [asBefore] = last(kept?.footerRows ?? 0);
    if (asBefore && shapeOf(asBefore) === kept?.footerShape) return { rows: last(kept.footerRows ?? 0) };
    const found = await findFooter(this.source, tail, this.request.fileName);
    if (!kept?.footerRows || found.rows.length > 0 || found.warning) return found;
    const footer = counted(kept.footerRows, 'footer row');
    return { rows: [], warning: `Earlier files had ${footer}. This one ends otherwise, so every row was loaded.` };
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
