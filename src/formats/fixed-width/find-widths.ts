import type { TextFile } from '../text-file.js';
import { characters, LINE_END, textLines } from './text-lines.js';

const TITLE_LINES = 10;
const MAX_WIDTH = 10_000;
const GAP = /\S\s{2,}\S/;
const SEPARATOR = /[\t;|,"]/;
/** The dashes that reports draw under a header. */
export const RULE = /^[-=\s]*[-=]{3}[-=\s]*$/;

/**
 * Finds columns that are lined up with spaces under a header. Every line below the header has a say, since a boundary
 * that one of them crosses would cut its value in two.
 */
export async function findWidths(file: TextFile, fileName: string, headerRow?: number): Promise<number[] | undefined> {
  const start = file.start.split(LINE_END);
  const headerIndex = headerRow ? headerRow - 1 : start.slice(0, TITLE_LINES).findIndex((text) => GAP.test(text));
  const header = start[headerIndex];
  if (header === undefined || !GAP.test(header) || SEPARATOR.test(header)) return undefined;
  const above = start.slice(0, headerIndex).filter((text) => text.trim());
  // Text that stands directly above may be the header of a delimited file, or of a single column.
  if (!headerRow && above.length > 0 && start[headerIndex - 1]?.trim()) return undefined;
  if (above.some((text) => /[\t;|]/.test(text))) return undefined;
  const used = new Uint8Array(MAX_WIDTH);
  let end = 0;
  let count = 0;
  let widths: number[] = [];
  for await (const { texts, firstLine } of textLines(file, fileName)) {
    for (const [index, text] of texts.entries()) {
      if (firstLine + index <= headerIndex || RULE.test(text) || !text.trim()) continue;
      const line = characters(text);
      if (line.length > MAX_WIDTH || text.includes('\t')) return undefined;
      for (let at = 0; at < line.length; at++) if (!isSpace(line[at])) used[at] = 1;
      end = Math.max(end, line.length);
      count++;
    }
    widths = widthsBetweenGutters(used.subarray(0, end), characters(header));
    if (count > 0 && widths.length < 2) return undefined;
  }
  return count > 1 ? widths : undefined;
}

function isSpace(character: string | undefined): boolean {
  return character === ' ' || character === '\u00a0';
}

/** A column starts after a gutter, where the header has a name that stands two spaces from the one before. */
function widthsBetweenGutters(used: Uint8Array, header: string | string[]): number[] {
  const starts = [0];
  let start = 0;
  let nameEnd = -1;
  for (let at = 0; at < header.length; at++) {
    if (used[at] && !used[at - 1]) start = at;
    if (isSpace(header[at])) continue;
    if (nameEnd >= 0 && at - nameEnd > 2 && start > nameEnd) starts.push(start);
    nameEnd = at;
  }
  return starts.map((from, index) => (starts[index + 1] ?? used.length) - from);
}
