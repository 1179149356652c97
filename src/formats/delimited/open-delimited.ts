import { UserError } from '../../platform/user-error.js';
import { place } from '../file-problems.js';
import { chosenHeaderLine, headingNotes, headingWarnings, noHeading, requireClearHeading } from '../heading.js';
import { MAX_HEADER_LINE, MAX_ROW_LENGTH } from '../limits.js';
import type { ReadRequest } from '../table-reader.js';
import { type PlainRequest, type RowBatch, rowsBelow, type TableSource } from '../table-source.js';
import type { TextFile } from '../text-file.js';
import { findLayout, type Layout, SEPARATORS } from './find-layout.js';
import { plainLines } from './plain-lines.js';
import { countLineEnds, RowSplitter, type SplitRows } from './row-splitter.js';

/** Enough for a title, the header and some records, however wide they are. */
const START_LINES = 100;

/** Opens CSV or other delimited text. */
export async function openDelimited(file: TextFile, request: ReadRequest): Promise<TableSource> {
  const { fileName } = request;
  const { separator, heading, fault } = await readLayout(file, request);
  if (!heading) {
    refuseFault(fault, fileName);
    throw noHeading(request);
  }
  requireClearHeading(heading, request);
  const { header, headerLine, titles } = heading;

  async function* batches(asked?: PlainRequest): AsyncIterable<RowBatch> {
    const pattern = asked && separator in SEPARATORS ? plainLines(asked, separator, header) : undefined;
    let isBelowHeading = false;
    const splitter = new RowSplitter(separator);
    for await (const { text, isLast, fractionRead } of file.chunks()) {
      const { fault, ...split }: SplitRows =
        asked && pattern && isBelowHeading
          ? splitter.splitAfterPlain(text, isLast, pattern, asked.leaves)
          : splitter.split(text, isLast);
      isBelowHeading ||= (split.lines.at(-1) ?? 0) > (heading?.unitsLine ?? headerLine);
      yield rowsBelow(headerLine, { ...split, fractionRead });
      refuseFault(fault, fileName);
    }
  }

  const isSeparated = separator in SEPARATORS;
  const shape = isSeparated ? `with ${SEPARATORS[separator]} between the cells` : 'with one column';
  return {
    format: 'delimited',
    header,
    headerLine,
    unitsLine: heading.unitsLine,
    titles,
    separator: isSeparated ? separator : undefined,
    decimalHint: separator === ',' ? 'point' : separator === ';' ? 'none' : 'pointIfWritten',
    found: { encoding: file.encoding, headerRow: headerLine },
    notes: [`Read as ${file.encoding}, ${shape}.`, ...headingNotes(heading, request)],
    warnings: () => headingWarnings(heading, request),
    batches,
  };
}

async function readLayout(file: TextFile, request: ReadRequest): Promise<Layout> {
  let start = '';
  let nextTry = 0;
  for await (const { text, isLast } of file.chunks()) {
    start += text;
    if (isLast) break;
    if (start.length < nextTry) continue;
    nextTry = Math.min(2 * start.length, MAX_ROW_LENGTH + 1);
    const lines = countLineEnds(start);
    const isFull = start.length > MAX_ROW_LENGTH || lines > MAX_HEADER_LINE;
    if (!isFull && lines < START_LINES + chosenHeaderLine(request)) continue;
    const layout = findLayout(start, false, request);
    if (isFull || layout.heading || layout.fault) return layout;
  }
  return findLayout(start, true, request);
}

function refuseFault(fault: SplitRows['fault'], fileName: string): void {
  if (fault) throw new UserError(`${place(fileName, fault.line)}: ${fault.reason}.`);
}
