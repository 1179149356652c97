import { UserError } from '../../platform/user-error.js';
import { quoted } from '../../platform/wording.js';
import { PROBLEM_COLUMN } from '../columns.js';
import {
  findHeading,
  headingNotes,
  headingWarnings,
  noHeading,
  readHeadingSample,
  requireClearHeading,
} from '../heading.js';
import type { ReadRequest } from '../table-reader.js';
import { type Row, type RowBatch, rowsBelow, type TableSource } from '../table-source.js';
import type { TextFile } from '../text-file.js';
import { findWidths, RULE } from './find-widths.js';
import { characters, textLines } from './text-lines.js';

/** Opens fixed-width text. Without widths, it gives nothing for a file whose columns are not lined up. */
export async function openFixedWidth(file: TextFile, request: ReadRequest): Promise<TableSource | undefined> {
  const { fileName, options, kept, attributes } = request;
  const chosen = options.widths ?? (looksDelimited(file, request) ? undefined : kept?.widths);
  if (!chosen && attributes?.length === 1) return undefined;
  const widths = chosen ? parseWidths(chosen) : await findWidths(file, fileName, options.headerRow);
  if (!widths) return undefined;

  async function* allRows(): AsyncIterable<RowBatch> {
    for await (const { texts, firstLine, fractionRead } of textLines(file, fileName)) {
      const rows = texts.map((text) => cut(text, widths ?? []));
      yield { rows, lines: texts.map((_, index) => firstLine + index), fractionRead };
    }
  }

  const heading = findHeading(await readHeadingSample(allRows(), request), request);
  if (!heading) throw noHeading(request);
  requireClearHeading(heading, request);
  const { header, headerLine, titles } = heading;
  return {
    format: 'fixedWidth',
    header,
    headerLine,
    unitsLine: heading.unitsLine,
    titles,
    decimalHint: 'pointIfWritten',
    found: { encoding: file.encoding, headerRow: headerLine, widths: widths.join() },
    notes: [`Read as ${file.encoding}, in columns of widths ${widths.join(', ')}.`, ...headingNotes(heading, request)],
    warnings: () => headingWarnings(heading, request),
    async *batches(): AsyncIterable<RowBatch> {
      for await (const batch of allRows()) yield rowsBelow(headerLine, batch);
    },
  };
}

/** The first line names an attribute between separators, as an export's does, or is that of rejected rows. */
function looksDelimited({ start }: TextFile, { attributes = [] }: ReadRequest): boolean {
  const cells = start.split(/[\r\n]/, 1)[0]?.split(/"?[\t;|,]"?/) ?? [];
  return cells.length > 1 && (cells[0] === PROBLEM_COLUMN || attributes.some(({ name }) => cells.includes(name)));
}

function parseWidths(text: string): number[] {
  const widths = text.trim().split(/[\s,]+/);
  if (widths.every((width) => /^[1-9]\d{0,5}$/.test(width))) return widths.map(Number);
  throw new UserError(`${quoted(text)} is not a list of column widths. Write one such as 10,8,25.`);
}

/** What lies beyond the last column becomes one more cell, which the load reports. */
function cut(text: string, widths: readonly number[]): Row {
  if (!text.trim() || RULE.test(text)) return [];
  const line = characters(text);
  let at = 0;
  const cells = [...widths, Infinity].map((width) => {
    const part = line.slice(at, (at += width));
    return (typeof part === 'string' ? part : part.join('')).trim();
  });
  if (cells.at(-1) === '') cells.pop();
  return cells;
}
