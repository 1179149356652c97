import { counted } from '../platform/wording.js';
import { AmbiguousFileError } from './ambiguous-file-error.js';
import { place, shown } from './file-problems.js';
import { isValue } from './find-header.js';
import { extent, filledCells, isBlank, type NumberedRow, type Row, type TableSource } from './table-source.js';
import { addsUp, isLabelledTotal, isPlainTotal } from './totals.js';

/** What programs write below a table, and nobody is called. */
const CLOSING_WORDS =
  /^(?:[-=*# ]*end of (?:the )?(?:report|file|data|list|statement|export)\b|(?:report )?(?:generated|printed|exported|downloaded|created)(?::| (?:on|by|at|from) | \d)|(?:sources?|notes?): |\(?\d+ (?:rows?|records?)\b|page \d+ of \d|©)/i;

/** How a bank statement ends. */
const BALANCE = /^(?:(?:opening|closing|ending|final|available) balance|balance (?:carried forward|c\/f))\b/i;

export interface FooterFinding {
  readonly rows: readonly NumberedRow[];
  readonly warning?: string;
}

/** Passing over a record is worse than loading a total, so a footer needs evidence. `tail` is the file's last rows. */
export async function findFooter(
  source: TableSource,
  tail: readonly NumberedRow[],
  fileName: string,
): Promise<FooterFinding> {
  const width = extent(source.header);
  const filled = tail.filter(({ cells }) => extent(cells) > 0);
  const isLone = (cells: Row): boolean =>
    (width > 1 && extent(cells) === 1) || (cells.length < width && CLOSING_WORDS.test(cells.join(' ')));
  const isBalance = (cells: Row): boolean => BALANCE.test(cells[0]?.trim() ?? '');
  const start = filled.findLastIndex(({ cells }) => !isLone(cells) && !isLabelledTotal(cells) && !isBalance(cells)) + 1;
  const records = filled.slice(0, start).map(({ cells }) => cells);
  const isSparse = (cells: Row, others = records): boolean =>
    others.every((other) => filledCells(other).length > filledCells(cells).length);
  const followsGap = (row: NumberedRow): boolean => tail[tail.indexOf(row) - 1]?.cells.length === 0;
  // In a file that is double-spaced, an empty row sets nothing apart.
  const hasGaps = filled.slice(1, start).some(followsGap);
  const startsWithValues = records.every(([first = '']) => isValue(first));
  let warning: string | undefined;

  for (const row of start > 0 ? filled.slice(start) : []) {
    const { cells, line } = row;
    const rows = filled.slice(filled.indexOf(row));
    const label = filledCells(cells)[0] ?? '';
    const isApart = followsGap(row) && !hasGaps;
    const isShort = cells.length < width;
    const footer = {
      rows,
      warning: `Line ${line} and any below it were taken for a footer, and not loaded. If they are records, import the file with 0 footer rows.`,
    };
    const loaded = (doubt: string): string =>
      `Line ${line} starts with ${shown(label)}, and was loaded as a record. ${doubt}: roll this import back, and import the file with ${counted(rows.length, 'footer row')}.`;
    if (isBalance(cells)) {
      if (startsWithValues) return footer;
      warning ??= loaded('If it is a footer');
      continue;
    }
    if (isLone(cells) && !isPlainTotal(cells)) {
      const isRemark =
        CLOSING_WORDS.test(cells.join(' ')) || (isApart && startsWithValues && /\p{L} \p{L}/u.test(label));
      if (isRemark && (isApart || isShort || width > 2)) return footer;
      if (isApart && !isShort) warning ??= loaded('If it is a remark');
      continue;
    }
    const standsOut = isApart || isShort || isSparse(cells);
    const isPlain = isPlainTotal(cells);
    const isLikeTotal = standsOut || filledCells(cells).slice(1).every(isValue);
    if (isPlain && isShort) return footer;
    const isSum = (isPlain || isLikeTotal) && (await addsUp(source, cells, line, isPlain && standsOut ? 1 : 2));
    if (isSum && isPlain && isLikeTotal) return footer;
    if (isSum || (standsOut && (isPlain || isApart))) {
      const doubt = isSum ? 'and may be a total or a record' : 'but is not the sum of those above it';
      throw question(`${place(fileName, line)}: the row starts with ${shown(label)}, ${doubt}.`, rows.length);
    }
    warning ??= loaded('If it is a total, sums will count it too');
  }

  const last = filled.at(-1);
  if (warning || !last || start < filled.length || !isSparse(last.cells, records.slice(0, -1)))
    return { rows: [], warning };
  const isSum =
    last.cells.every((cell) => isBlank(cell) || isValue(cell)) && (await addsUp(source, last.cells, last.line, 2));
  const doubt = `Line ${last.line} holds the sum of the rows above it, and was loaded as a record. If it is a total, sums will count it too: roll this import back, and import the file with 1 footer row.`;
  return { rows: [], warning: isSum ? doubt : undefined };
}

function question(message: string, rows: number): AmbiguousFileError {
  return new AmbiguousFileError(message, 'footerRows', [
    { value: String(rows), label: `It is a footer: pass over the last ${counted(rows, 'row')}` },
    { value: '0', label: 'It is a record: load every row' },
  ]);
}
