import type { PlainRequest } from '../table-source.js';
import type { Plain } from '../values/plain.js';

/** A longer pattern takes long to compile. */
const MOST_COLUMNS = 200;

/**
 * Matches, from its `lastIndex`, lines whose every cell is already as PostgreSQL will store it. Most lines that programs
 * write are, and splitting them into cells takes three times as long. No cell has padding, an escape or a line end.
 */
export function plainLines(
  { columns }: PlainRequest,
  separator: string,
  header: readonly string[],
): RegExp | undefined {
  if (columns.length !== header.length || columns.length > MOST_COLUMNS) return undefined;
  const between = literally(separator);
  const cells = columns.map((column) => cell(column, between));
  // A line that could be empty, or the header again, is left to the reader.
  const start = String.raw`(?="?[^\s"${between}])(?!"?${literally(header[0] ?? '')}"?${between})`;
  return new RegExp(String.raw`(?:${start}${cells.join(between)}\r?\n)*`, 'y');
}

function cell(plain: Plain, between: string): string {
  if ('pattern' in plain) return `(?:${plain.pattern}|"(?:${plain.pattern})?")?`;
  const count = plain.length === null ? '+' : `{1,${plain.length}}`;
  // A leading apostrophe may be the escape of a formula.
  const bare = String.raw`(?![\s'])[^${between}"\\\0-\x1f]${count}(?<!\s)`;
  return String.raw`(?:${bare}|"(?!')(?:[^"\\\0-\x1f]${count})?")?`;
}

function literally(text: string): string {
  return text.replace(/[^A-Za-z0-9]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
}
