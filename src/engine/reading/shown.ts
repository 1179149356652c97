import { readDatePattern } from '../../expression/patterns/date-pattern.js';
import { readNumberPattern } from '../../expression/patterns/number-pattern.js';
import { PatternProblem } from '../../expression/patterns/problem.js';
import { localTime } from '../../formats/export/local-time.js';
import { TimeZone } from '../../formats/values/time-zone.js';
import { isNumber, SCALAR_TYPES, type ValueType } from '../../platform/value-type.js';
import type { SystemSettings } from '../model.js';
import { numberWriter, timeWriter } from './formatted.js';
import { conventionsOf } from './locale.js';

/** Turns a stored value into the text that people see, and could type to get the same value. */
export type Showing = (value: string) => string;

const STORED_MOMENT = /^(\d{4}-\d\d-\d\d) (\d\d:\d\d:\d\d)(\.\d+)?\+00$/;
const clocks = new Map<string, Intl.DateTimeFormat>();

/** The system's settings; or a time zone alone, for the plain spelling that the audit keeps. */
export type Place = string | Pick<SystemSettings, 'timeZone' | 'locale'>;

/** With a `format`, the text may be rounded or cut, and so is not for typing. One that does not suit the type is passed over. */
export function showing(type: ValueType, place: Place, format?: string | null): Showing {
  if (typeof place === 'string') return plainly(type, place);
  const { timeZone, locale } = place;
  if (format && formatProblem(type, format) === null) {
    if (isNumber(type.type)) return numberWriter(format, locale);
    const [write, zone] = [timeWriter(format, locale), TimeZone.named(timeZone)];
    return (value) => {
      const { clock = value, offset = '+00:00' } = localTime(value, zone) ?? {};
      return write(clock, offset);
    };
  }
  const [plain, { decimal, dateOrder, dateMark }] = [plainly(type, timeZone), conventionsOf(locale)];
  if (isNumber(type.type)) return decimal === '.' ? plain : (value): string => plain(value).replace('.', decimal);
  if (!isTime(type) || !dateOrder) return plain;
  const layout = (dateOrder === 'dayFirst' ? ['$3', '$2', '$1'] : ['$2', '$3', '$1']).join(dateMark);
  return (value) => plain(value).replace(/^(\d{4})-(\d\d)-(\d\d)/, layout);
}

export function shown(type: ValueType, value: string | null | undefined, place: Place): string | null {
  return value == null ? null : showing(type, place)(value);
}

/** What is wrong with a format for values of this type, if anything. */
export function formatProblem(type: ValueType, format: string): string | null {
  if (!isNumber(type.type) && !isTime(type)) return 'Only numbers and dates can have a format.';
  try {
    (isTime(type) ? readDatePattern : readNumberPattern)(format);
    return null;
  } catch (error) {
    if (error instanceof PatternProblem) return error.message;
    throw error;
  }
}

export function isTime({ type }: ValueType): boolean {
  return SCALAR_TYPES[type].family === 'time';
}

function plainly({ type, decimalPlaces }: ValueType, timeZone: string): Showing {
  if (type === 'trueFalse') return (value) => String(value.startsWith('t'));
  if (type === 'decimal' && decimalPlaces != null) return (value) => withPlaces(value, decimalPlaces);
  if (type !== 'datetime') return (value) => value;
  return (value) => (timeZone === 'UTC' ? value.replace(/\+00$/, '') : inZone(value, timeZone));
}

/** Only zeros are added or dropped: it never rounds. */
function withPlaces(value: string, places: number): string {
  if (places > 0 && value.charAt(value.length - places - 1) === '.') return value;
  const [whole, fraction = ''] = value.split('.');
  const digits = fraction.slice(0, places).padEnd(places, '0') + fraction.slice(places).replace(/0+$/, '');
  return digits ? `${whole}.${digits}` : `${whole}`;
}

/** The fraction of a second is passed on as text, since a `Date` holds only milliseconds. */
function inZone(value: string, timeZone: string): string {
  const [, day, time, fraction = ''] = STORED_MOMENT.exec(value) ?? [];
  if (!day) return value;
  // Swedish writes dates as ISO 8601 does.
  const clock =
    clocks.get(timeZone) ?? new Intl.DateTimeFormat('sv-SE', { timeZone, dateStyle: 'short', timeStyle: 'medium' });
  clocks.set(timeZone, clock);
  return clock.format(new Date(`${day}T${time}Z`)).padStart('2026-03-31 12:00:00'.length, '0') + fraction;
}
