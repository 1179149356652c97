import { readDatePattern } from '../../expression/patterns/date-pattern.js';
import { readNumberPattern } from '../../expression/patterns/number-pattern.js';
import { conventionsOf } from './locale.js';

/** The most that `Intl` takes in Node 20. */
const MOST_PLACES = 20;
const DAY_MS = 86_400_000;

/** Writes a stored number by a pattern, with the Locale's marks. It is rounded as text, so no digit is lost. */
export function numberWriter(pattern: string, locale: string): (value: string) => string {
  const { leastWhole, leastPlaces, mostPlaces, groupSize, multiplier, affixes } = readNumberPattern(pattern);
  const { decimal, group } = conventionsOf(locale);
  const rounding = new Intl.NumberFormat('en', {
    useGrouping: false,
    minimumFractionDigits: Math.min(leastPlaces, MOST_PLACES),
    maximumFractionDigits: Math.min(mostPlaces, MOST_PLACES),
  });
  const groups = new RegExp(String.raw`\B(?=(?:\d{${groupSize}})+$)`, 'g');
  return (value) => {
    const [digits = '', exponent = '0'] = value.replace(/^-/, '').split('e');
    const rounded = rounding.format(`${digits}e${Number(exponent) + Math.log10(multiplier)}` as `${number}`);
    if (!/^\d/.test(rounded)) return value;
    const [whole = '', fraction] = rounded.split('.');
    const padded = whole.replace(/^0/, '').padStart(fraction ? leastWhole : Math.max(1, leastWhole), '0');
    const [before, after] = affixes.slice(value.startsWith('-') && /[1-9]/.test(rounded) ? 2 : 0);
    return `${before}${groupSize ? padded.replace(groups, group) : padded}${fraction ? decimal + fraction : ''}${after}`;
  };
}

interface Moment {
  /** The clock's reading, as if it were in UTC. */
  readonly clock: Date;
  readonly fraction: string;
  /** As `+01:00`. */
  readonly offset: string;
}

type PieceWriter = (moment: Moment) => string;

/** Writes a clock's reading, such as `2026-03-31 17:05:00.5`, by a pattern, with the Locale's names. */
export function timeWriter(pattern: string, locale: string): (clock: string, offset: string) => string {
  const writers = readDatePattern(pattern).map((piece): PieceWriter =>
    'text' in piece ? (): string => piece.text : pieceWriter(piece.letter, piece.count, locale),
  );
  return (reading, offset) => {
    const clock = new Date(`${reading.slice(0, 10)}T${reading.slice(11, 19) || '00:00:00'}Z`);
    if (Number.isNaN(clock.getTime())) return reading;
    return writers.map((write) => write({ clock, fraction: reading.slice(20), offset })).join('');
  };
}

const dayOfYear = (day: Date): number => Math.floor((day.getTime() - new Date(day).setUTCMonth(0, 1)) / DAY_MS) + 1;

/** A numbered week belongs to the year of its Thursday. */
const thursdayOf = (day: Date): Date => new Date(day.getTime() + (4 - (day.getUTCDay() || 7)) * DAY_MS);

const NUMBERED: Readonly<Record<string, (clock: Date) => number>> = {
  y: (clock) => clock.getUTCFullYear(),
  Y: (clock) => thursdayOf(clock).getUTCFullYear(),
  Q: (clock) => Math.floor(clock.getUTCMonth() / 3) + 1,
  M: (clock) => clock.getUTCMonth() + 1,
  w: (clock) => Math.ceil(dayOfYear(thursdayOf(clock)) / 7),
  d: (clock) => clock.getUTCDate(),
  D: dayOfYear,
  H: (clock) => clock.getUTCHours(),
  h: (clock) => clock.getUTCHours() % 12 || 12,
  m: (clock) => clock.getUTCMinutes(),
  s: (clock) => clock.getUTCSeconds(),
};

function pieceWriter(letter: string, count: number, locale: string): PieceWriter {
  if (letter === 'E' || (letter === 'M' && count > 2)) {
    const named = { [letter === 'E' ? 'weekday' : 'month']: count > 3 ? 'long' : 'short' };
    const names = new Intl.DateTimeFormat(locale, { ...named, calendar: 'gregory', timeZone: 'UTC' });
    return ({ clock }) => names.format(clock);
  }
  const number = NUMBERED[letter];
  if (number)
    return ({ clock }) =>
      String(number(clock) % (count === 2 && /y/i.test(letter) ? 100 : Infinity)).padStart(count, '0');
  if (letter === 'a') return ({ clock }) => (clock.getUTCHours() < 12 ? 'AM' : 'PM');
  if (letter === 'S') return ({ fraction }) => fraction.padEnd(count, '0').slice(0, count);
  if (letter === 'z') return ({ offset }) => `UTC${offset === '+00:00' ? '' : offset}`;
  if (letter === 'Z') return ({ offset }) => offset.replace(':', '');
  return ({ offset }) =>
    offset === '+00:00' ? 'Z' : ([offset.slice(0, 3), offset.replace(':', '')][count - 1] ?? offset);
}
