import { UserError } from '../../platform/user-error.js';
import { quoted } from '../../platform/wording.js';
import type { DateOrder } from './conversion.js';

/** The parts of a date as they were written: the named groups of every expression that matches one. */
export type DateParts = Partial<
  Record<'year' | 'month' | 'day' | 'hour' | 'minute' | 'second' | 'fraction' | 'half' | 'zone', string>
>;

export interface DatePattern {
  readonly text: string;
  readonly expression: RegExp;
  /** What the pattern says about dates in the file that are spelt another way. */
  readonly order?: DateOrder;
}

export const MONTH_NAME = String.raw`\p{L}{3,10}`;
export const ZONE = String.raw`Z|UTC|GMT|(?:UTC|GMT)?[-+]\d\d(?::?\d\d)?`;

const TOKEN = /([A-Za-z])\1*|'[^']*'|[^]/g;

/** Compiles a pattern in Java's letters. */
export function datePattern(text: string): DatePattern {
  const refuse = (problem: string): never => {
    throw new UserError(`The date format ${quoted(text)} ${problem}. Write one such as dd/MM/yyyy or M/d/yy HH:mm.`);
  };
  const tokens = text.match(TOKEN) ?? [];
  const isLetters = (token = ''): boolean => /^[A-Za-z]/.test(token);
  const source = tokens
    .map((token, index) => {
      if (!isLetters(token)) return literal(token.length > 1 ? token.slice(1, -1) || "'" : token);
      const touchesAnother = isLetters(tokens[index - 1]) || isLetters(tokens[index + 1]);
      return field(token, touchesAnother) ?? refuse(`has the unknown letters ${quoted(token)}`);
    })
    .join('');
  const parts = [...source.matchAll(/\(\?<(\w+)>/g)].map((match) => match[1]);
  const [year = -1, month = -1, day = -1] = ['year', 'month', 'day'].map((part) => parts.indexOf(part));
  if (Math.min(year, month, day) < 0) refuse('needs a day (d), a month (M) and a year (y)');
  if (new Set(parts).size < parts.length) refuse('has the same part twice');
  if (parts.length > 3 && !parts.includes('hour')) refuse('has part of a time, but no hour (H)');
  const order = day < month ? 'dayFirst' : 'monthFirst';
  return { text, expression: new RegExp(`^${source}$`, 'iu'), order: year > Math.max(day, month) ? order : undefined };
}

function literal(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&');
}

function field(letters: string, fixedWidth: boolean): string | undefined {
  const digits = fixedWidth ? String.raw`\d\d` : String.raw`\d\d?`;
  switch (letters[0]) {
    case 'y':
    case 'u':
      return letters.length === 2 ? String.raw`(?<year>\d\d)` : String.raw`(?<year>\d{4})`;
    case 'M':
      return letters.length > 2 ? String.raw`(?<month>${MONTH_NAME})\.?` : `(?<month>${digits})`;
    case 'd':
      return `(?<day>${digits})`;
    case 'E':
      return String.raw`\p{L}+\.?`;
    case 'H':
    case 'h':
      return `(?<hour>${digits})`;
    case 'm':
      return `(?<minute>${digits})`;
    case 's':
      return `(?<second>${digits})`;
    case 'S':
      return String.raw`(?<fraction>\d{1,9})`;
    case 'a':
      return '(?<half>[AP])M';
    case 'X':
    case 'x':
    case 'Z':
    case 'z':
      return `(?<zone>${ZONE})`;
    default:
      return undefined;
  }
}
