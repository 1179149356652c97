import Papa from 'papaparse';
import { formatCount } from '../../platform/wording.js';
import { MAX_CELL_LENGTH, MAX_COLUMNS, MAX_ROW_LENGTH } from '../limits.js';
import { isVisibleAscii, type PlainLines } from '../table-source.js';

const QUOTE = 0x22;
const LINE_FEED = 0x0a;
/** Programs from the days of DOS still end a file with it. */
const END_OF_FILE = '\x1a';
const LINE_END = /\r\n?|\n/g;
/** How an export tells a record of nulls from an empty row: quotes on the first cell alone. */
const NULL_RECORD = /^"",*\r?\n$/;
/** A spreadsheet may pad a row with empty cells up to its own last column. Many rows far wider would fill the memory. */
const MAX_CELLS = 16_384;
export const TOO_WIDE = `there are more than the limit of ${formatCount(MAX_COLUMNS)} columns`;

export interface SplitRows {
  readonly plain?: PlainLines;
  readonly rows: string[][];
  readonly lines: number[];
  /** What stops the reading after these rows. */
  readonly fault?: { readonly line: number; readonly reason: string };
}

/**
 * Splits text into rows as it arrives. Papa Parse finds the cells; this adds what it does not tell or allow: each row's
 * line, which cells had quotes and so keep their spaces, padding before a quote, and mixed line ends.
 */
export class RowSplitter {
  private readonly parser: Papa.Parser;
  private readonly untidy: RegExp;
  private readonly quotedCellOrReturn: RegExp;
  private pending = '';
  /** An unfinished row is tried again only when it has doubled, so that a long one takes linear time. */
  private retryAt = 0;
  private line = 1;

  constructor(private readonly separator: string) {
    this.parser = new Papa.Parser({ delimiter: separator, newline: '\n' });
    const padding = separator === '\t' ? '[ ]' : '[ \\t]';
    const edge = `[${separator}\\r\\n]`;
    this.untidy = new RegExp(`${padding}"(?<=(?:^|${edge})${padding}+")|\\r(?!\\n)`);
    this.quotedCellOrReturn = new RegExp(
      `(?<=^|${edge})${padding}*("[^"]*(?:""[^"]*)*(?:"(?=${padding}*${edge})|$))|\\r(?!\\n)`,
      'g',
    );
  }

  /** As `split`, but the first lines that `pattern` matches, bar the last few, are passed on as they are. */
  splitAfterPlain(more: string, isLast: boolean, pattern: RegExp, leaves: number): SplitRows {
    const text = this.pending + more;
    pattern.lastIndex = 0;
    if (text.length > MAX_CELL_LENGTH || !pattern.test(text)) return this.split(more, isLast);
    const ends: number[] = [];
    for (let at = 0; at < pattern.lastIndex;) ends.push((at = text.indexOf('\n', at) + 1));
    const count = ends.length - leaves;
    if (count <= 0) return this.split(more, isLast);
    const end = ends[count - 1];
    const plain = { text: text.slice(0, end), separator: this.separator, firstLine: this.line, count };
    this.line += count;
    this.pending = '';
    this.retryAt = 0;
    return { ...this.split(text.slice(end), isLast), plain };
  }

  split(more: string, isLast: boolean): SplitRows {
    let text = this.pending + more;
    this.pending = text;
    if (!isLast && text.length < this.retryAt) return { rows: [], lines: [] };
    if (isLast && text.endsWith(END_OF_FILE)) text = text.slice(0, -1);
    if (isLast && text && !text.endsWith('\n')) text += '\n';
    // A final carriage return may be half of a line end.
    const end = Math.max(text.lastIndexOf('\n'), text.slice(0, -1).lastIndexOf('\r')) + 1;
    const wholeLines = this.tidied(text.slice(0, end));
    const { data, errors, meta } = this.parser.parse(wholeLines, 0, true) as Papa.ParseResult<string[]>;
    const tooWide = data.findIndex((cells) => cells.length > MAX_CELLS);
    const rows = data.slice(0, Math.min(errors[0]?.row ?? Infinity, tooWide < 0 ? Infinity : tooWide));
    const lines = this.locate(rows, wholeLines);
    this.pending = wholeLines.slice(meta.cursor) + text.slice(end);
    this.retryAt = Math.min(2 * this.pending.length, MAX_ROW_LENGTH);
    const reason = rows.length === tooWide ? TOO_WIDE : this.faultAfter(errors.length > 0, isLast);
    return { rows, lines, fault: reason === undefined ? undefined : { line: this.line, reason } };
  }

  private faultAfter(hasStrayQuote: boolean, isLast: boolean): string | undefined {
    if (hasStrayQuote) return 'a quote is not closed, or text follows it. Inside quotes, a quote is written twice ("")';
    if (isLast && this.pending) return 'a quote is opened and never closed';
    if (this.pending.length <= MAX_ROW_LENGTH) return undefined;
    return `the row is longer than the limit of ${formatCount(MAX_ROW_LENGTH)} characters, or a quote in it is never closed`;
  }

  private tidied(text: string): string {
    if (!this.untidy.test(text)) return text;
    return text.replace(this.quotedCellOrReturn, (_, cell: string | undefined) => cell ?? '\n');
  }

  /** Follows the rows through their text, trims the cells that had no quotes, and gives each row's line. */
  private locate(rows: string[][], text: string): number[] {
    const lines: number[] = [];
    const separator = this.separator.charCodeAt(0);
    let at = 0;
    for (const cells of rows) {
      lines.push(this.line++);
      const start = at;
      for (let index = 0; index < cells.length; index++) {
        const cell = cells[index] ?? '';
        const first = text.charCodeAt(at);
        if (first === QUOTE) {
          at += cell.length + 2;
          for (let quote = cell.indexOf('"'); quote >= 0; quote = cell.indexOf('"', quote + 1)) at++;
          while (at < text.length && text.charCodeAt(at) !== separator && text.charCodeAt(at) !== LINE_FEED) at++;
          if (cell.includes('\n') || cell.includes('\r')) this.line += countLineEnds(cell);
        } else if (cell !== '') {
          at += cell.length;
          if (!isVisibleAscii(first) || !isVisibleAscii(text.charCodeAt(at - 1))) cells[index] = cell.trim();
        }
        at++;
      }
      if (cells[0] === '' && cells.every((cell) => cell === '') && !NULL_RECORD.test(text.slice(start, at)))
        cells.length = 0;
    }
    return lines;
  }
}

export function countLineEnds(text: string): number {
  return text.match(LINE_END)?.length ?? 0;
}
