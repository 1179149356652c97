import { UserError } from '../../platform/user-error.js';
import { formatCount } from '../../platform/wording.js';
import { place, shown } from '../file-problems.js';
import { isValue } from '../find-header.js';
import { MAX_ROW_LENGTH } from '../limits.js';
import type { ReadRequest } from '../table-reader.js';
import { extent, isBlank, type RowBatch, type TableSource } from '../table-source.js';
import { openText, type TextFile } from '../text-file.js';
import { findLayout, type Layout, SEPARATORS } from './find-layout.js';
import { countLineEnds, RowSplitter, type SplitRows } from './row-splitter.js';

/** Enough for a title, the header and some records, however wide they are. */
const START_LINES = 100;
const MAX_LINES_ABOVE_HEADER = 100_000;

/** Opens CSV or other delimited text. */
export async function openDelimited(request: ReadRequest): Promise<TableSource> {
  const { fileName } = request;
  const file = await openText(request);
  const layout = await readLayout(file, request.attributes?.map(({ name }) => name) ?? []);
  const { separator, headerIndex } = layout;
  if (headerIndex === undefined) {
    refuseFault(layout, fileName);
    throw new UserError(
      `${fileName} is empty, or has no header in its first ${formatCount(MAX_LINES_ABOVE_HEADER)} lines.`,
    );
  }
  const header = layout.rows[headerIndex] ?? [];
  const headerLine = layout.lines[headerIndex] ?? 1;

  async function* batches(): AsyncIterable<RowBatch> {
    const splitter = new RowSplitter(separator);
    for await (const { text, isLast, fractionRead } of file.chunks()) {
      const split = splitter.split(text, isLast);
      const skipped = (split.lines[0] ?? 0) > headerLine ? 0 : split.lines.filter((line) => line <= headerLine).length;
      yield { rows: split.rows.slice(skipped), lines: split.lines.slice(skipped), fractionRead };
      refuseFault(split, fileName);
    }
  }

  const shape = separator in SEPARATORS ? `with ${SEPARATORS[separator]} between the cells` : 'with one column';
  const notes = [`Read as ${file.encoding}, ${shape}.`, ...titleNotes(layout, headerIndex)];
  if (!request.attributes && header.some(isValue)) {
    notes.push(`Line ${headerLine} was taken as the header, although it holds numbers or dates.`);
  }
  const decimalHint = separator === ',' ? 'point' : separator === ';' ? 'none' : 'pointIfWritten';
  return { header, headerLine, decimalHint, notes, batches };
}

async function readLayout(file: TextFile, attributeNames: readonly string[]): Promise<Layout> {
  let start = '';
  let nextTry = 0;
  for await (const { text, isLast } of file.chunks()) {
    start += text;
    if (isLast) break;
    if (start.length < nextTry) continue;
    nextTry = Math.min(2 * start.length, MAX_ROW_LENGTH + 1);
    const lines = countLineEnds(start);
    const isFull = start.length > MAX_ROW_LENGTH || lines > MAX_LINES_ABOVE_HEADER;
    if (!isFull && lines < START_LINES) continue;
    const layout = findLayout(start, false, attributeNames);
    if (isFull || layout.headerIndex !== undefined || layout.fault) return layout;
  }
  return findLayout(start, true, attributeNames);
}

function refuseFault({ fault }: SplitRows, fileName: string): void {
  if (fault) throw new UserError(`${place(fileName, fault.line)}: ${fault.reason}.`);
}

function titleNotes({ rows, lines }: Layout, headerIndex: number): string[] {
  return rows.slice(0, headerIndex).flatMap((row, index) => {
    if (extent(row) === 0) return [];
    const title = row.filter((cell) => !isBlank(cell)).join(' ');
    return `Passed over line ${lines[index]}, above the header: ${shown(title)}.`;
  });
}
