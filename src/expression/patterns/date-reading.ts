import { dateTemplate, hasAny, readDatePattern, type Piece } from './date-pattern.js';
import { PatternProblem } from './problem.js';

/** How to read text that is written in a date pattern. */
export interface DateReading {
  readonly hasTime: boolean;
  /** For the text in capitals. `parts` names each group for `millrace.read_time`. */
  readonly regex: string;
  readonly parts: readonly string[];
  /** Text that matches `regex` here is surely a real date, and safe for PostgreSQL's own quicker, laxer reader. */
  readonly plain?: { readonly regex: string; readonly template: string };
}

const MONTHS = 'JANUARY FEBRUARY MARCH APRIL MAY JUNE JULY AUGUST SEPTEMBER OCTOBER NOVEMBER DECEMBER'.split(' ');
const WEEKDAYS = 'MONDAY TUESDAY WEDNESDAY THURSDAY FRIDAY SATURDAY SUNDAY'.split(' ');
const NUMBERED: Readonly<Record<string, string>> = {
  M: 'month',
  d: 'day',
  H: 'hour',
  h: 'hour',
  m: 'minute',
  s: 'second',
};
const ZONE = 'Z|UTC|GMT|[+-](?:0[0-9]|1[0-4])(?::?[0-5][0-9])?';
const PLAIN: Readonly<Record<string, string>> = {
  yyyy: '[1-9][0-9]{3}',
  MM: '(?:0[1-9]|1[0-2])',
  dd: '(?:0[1-9]|1[0-9]|2[0-8])',
  HH: '(?:[01][0-9]|2[0-3])',
  mm: '[0-5][0-9]',
  ss: '[0-5][0-9]',
};

export function dateReading(pattern: string): DateReading {
  const pieces = readDatePattern(pattern);
  checkReadable(pieces);
  const parts: string[] = [];
  const regex = pieces.map((piece, index) => {
    if ('text' in piece) return escaped(piece.text.replace(/[a-z]/g, (letter) => letter.toUpperCase()));
    const [part, group] = field(piece.letter, piece.count, isDigits(pieces[index - 1]) || isDigits(pieces[index + 1]));
    parts.push(part);
    return `(${group})`;
  });
  return { hasTime: hasAny(pieces, 'HhmsS'), regex: `^ *${regex.join('')} *$`, parts, plain: plainReading(pieces) };
}

function checkReadable(pieces: readonly Piece[]): void {
  const has = (letters: string): boolean => hasAny(pieces, letters);
  const letters = pieces.flatMap((piece) => ('letter' in piece ? [piece.letter] : []));
  const twice = letters.find((letter, index) => letters.indexOf(letter) !== index);
  if (twice) throw new PatternProblem(`This pattern has ${twice} twice. MM is the month, and mm the minutes.`);
  if (has('YwQ')) throw new PatternProblem('A date cannot be read from a week or a quarter.');
  if (has('h') !== has('a') || (has('h') && has('H'))) {
    throw new PatternProblem('Write HH for hours from 0 to 23, or hh with a for AM and PM, as in "hh:mm a".');
  }
  if (has('MdD') && !has('y')) throw new PatternProblem('This pattern needs a year, as in "dd/MM/yyyy".');
  if (has('d') && !has('M')) throw new PatternProblem('This pattern needs a month, as in "dd/MM/yyyy".');
}

/** A leading zero may be left out, except where numbers touch and only their widths tell them apart. */
function field(letter: string, count: number, touches: boolean): [part: string, group: string] {
  if (letter === 'y') return count === 2 ? ['shortYear', '[0-9]{2}'] : ['year', '[0-9]{4}'];
  if (letter === 'M' && count > 2) return ['monthName', `${names(MONTHS)}|SEPT`];
  if (letter === 'E') return ['weekday', names(WEEKDAYS)];
  if (letter === 'a') return ['half', 'AM|PM'];
  if (letter === 'S') return ['fraction', `[0-9]{${count}}`];
  if (letter === 'D') return ['dayOfYear', `[0-9]{${touches ? count : 1},3}`];
  const part = NUMBERED[letter];
  return part ? [part, `[0-9]{${touches || 'ms'.includes(letter) ? count : 1},2}`] : ['zone', ZONE];
}

function plainReading(pieces: readonly Piece[]): DateReading['plain'] {
  const regex = pieces.map((piece) => {
    if ('letter' in piece) return PLAIN[piece.letter.repeat(piece.count)];
    return /^[-/:. ]$/.test(piece.text) ? escaped(piece.text) : undefined;
  });
  if (regex.includes(undefined) || !hasAny(pieces, 'y')) return undefined;
  return { regex: `^${regex.join('')}$`, template: dateTemplate(pieces).replaceAll('""', '') };
}

function isDigits(piece: Piece | undefined): boolean {
  if (!piece || 'text' in piece) return false;
  return piece.letter === 'M' ? piece.count <= 2 : 'ydDHhmsS'.includes(piece.letter);
}

function names(full: readonly string[]): string {
  return full.flatMap((name) => [name, name.slice(0, 3)]).join('|');
}

function escaped(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
}
