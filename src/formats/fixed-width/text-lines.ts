import { UserError } from '../../platform/user-error.js';
import { formatCount } from '../../platform/wording.js';
import { place } from '../file-problems.js';
import { MAX_ROW_LENGTH } from '../limits.js';
import type { TextFile } from '../text-file.js';

export const LINE_END = /\r\n?|\n/;
const ASTRAL = /[\u{10000}-\u{10ffff}]/u;

export interface TextLines {
  readonly texts: readonly string[];
  readonly firstLine: number;
  readonly fractionRead: number;
}

export async function* textLines(file: TextFile, fileName: string): AsyncIterable<TextLines> {
  let pending = '';
  let firstLine = 1;
  for await (const { text, isLast, fractionRead } of file.chunks()) {
    const all = pending + text;
    // A final carriage return may be half of a line end.
    const held = !isLast && all.endsWith('\r') ? '\r' : '';
    const texts = all.slice(0, all.length - held.length).split(LINE_END);
    pending = (texts.pop() ?? '') + held;
    if (isLast && pending) texts.push(pending);
    yield { texts, firstLine, fractionRead };
    firstLine += texts.length;
    if (pending.length > MAX_ROW_LENGTH) {
      const limit = formatCount(MAX_ROW_LENGTH);
      throw new UserError(`${place(fileName, firstLine)}: the row is longer than the limit of ${limit} characters.`);
    }
  }
}

/** A line in a form that is indexed by character, since widths count those. */
export function characters(text: string): string | string[] {
  return ASTRAL.test(text) ? Array.from(text) : text;
}
