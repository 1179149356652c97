import { withUnpacked } from './archives/unpack.js';
import { PROBLEM_COLUMN } from './columns.js';
import { BYTE_ORDER_MARK, csvCell } from './export/write-csv.js';
import { escapeFormula, unescapeFormula } from './formula-escape.js';
import { isValue } from './find-header.js';
import { guessingFirst, openFile, type OpenFile } from './open-table.js';
import type { ReadRequest, Rejections } from './table-reader.js';

/**
 * Hands `write` the rejected rows as delimited text, each after its problem and as the file had it, so that they can
 * be put right and imported. `write` may be called again, after an error that it must let through.
 */
export function writeRejectedRows<T>(
  request: ReadRequest,
  rejections: Rejections,
  write: (text: AsyncIterable<string>) => Promise<T>,
): Promise<T> {
  return withUnpacked(request, (unpacked) =>
    guessingFirst(async (evidence) => write(rejectedText(await openFile(unpacked, evidence), rejections))),
  );
}

async function* rejectedText({ source }: OpenFile, rejections: Rejections): AsyncIterable<string> {
  // The file's own separator, since commas between cells would suggest decimal points.
  const { separator = ',', format, header } = source;
  const safe = (cell: string): string =>
    isValue(cell) ? cell : escapeFormula(format === 'delimited' ? unescapeFormula(cell) : cell);
  const lineOf = (cells: readonly string[]): string => `${cells.map(safe).map(csvCell).join(separator)}\r\n`;
  const first = header[0] === PROBLEM_COLUMN ? 1 : 0;
  yield BYTE_ORDER_MARK + lineOf([PROBLEM_COLUMN, ...header.slice(first)]);
  for await (const { rows, lines } of source.batches()) {
    const text = rows.map((cells, at) => {
      const problem = rejections.get(lines[at] ?? 0);
      return problem === undefined ? '' : lineOf([problem, ...cells.slice(first)]);
    });
    yield text.join('');
  }
}
