import { type Conversion, isDigit, type Refusal, type Spelling } from './conversion.js';
import type { DateParts } from './date-pattern.js';
import { datePartsReader, monthNumber } from './date-spelling.js';
import { clockTimeOf, DAY_MS, offsetText } from './time-zone.js';

const HYPHEN = 0x2d;
const DAYS_IN_MONTH = [0, 31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31];
const YEARS_BACK = 80;
/** PostgreSQL keeps microseconds, and offsets below 16 hours. */
const FRACTION_DIGITS = 6;
const MAX_OFFSET_HOURS = 15;
/** A column's dates repeat, and a look-up costs a tenth of reading one again. */
const REMEMBERED_DATES = 2_000;
const ISO_DATE_LENGTH = 10;
const ISO_DATETIME = /^.{10}[ T](?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d$/;
const MIDNIGHT = '00:00:00';

const NO_SUCH_DAY: Refusal = { reason: 'is not a day in the calendar' };
const NO_SUCH_TIME: Refusal = { reason: 'is not a time of day' };
const NO_SUCH_ZONE: Refusal = { reason: 'has an impossible time zone offset' };
const TOO_FINE: Refusal = { reason: 'is finer than the microsecond that a Datetime holds' };
const HAS_TIME: Refusal = { reason: 'has a time of day, which a Date would lose' };

export function dateConversion(type: 'date' | 'datetime', spelling: Spelling): Conversion {
  const readParts = datePartsReader(spelling);
  const { datePattern, cautious } = spelling;
  const notADate = { reason: `is not a date such as ${datePattern ? `${datePattern.text} or ` : ''}2026-03-31` };
  const earliestYear = new Date().getUTCFullYear() - YEARS_BACK;
  const remembered = new Map<string, string>();
  const wholeDay = (day: string): string => (type === 'date' ? day : startOfDay(day, spelling));
  return (text) => {
    if (!datePattern && startsWithIsoDate(text)) {
      if (text.length === ISO_DATE_LENGTH) return wholeDay(text);
      if (type === 'datetime' && ISO_DATETIME.test(text)) return inZone(text.replace('T', ' '), spelling);
    }
    const known = remembered.get(text);
    if (known) return wholeDay(known);
    const parts = readParts(text.trim());
    if (!parts) return notADate;
    const day = calendarDay(parts, earliestYear);
    if (typeof day !== 'string') return day;
    if (parts.hour === undefined) {
      // The key is copied, since a slice of the file's text would keep all of that text in memory.
      if (remembered.size < REMEMBERED_DATES) remembered.set(Buffer.from(text).toString(), day);
      return wholeDay(day);
    }
    const time = timeOfDay(parts);
    if (typeof time !== 'string') return time;
    const offset = parts.zone && zoneOffset(parts.zone);
    if (typeof offset === 'object') return offset;
    if (type === 'datetime') return offset ? `${day} ${time}${offset}` : inZone(`${day} ${time}`, spelling);
    return time === MIDNIGHT && (offset ?? '+00') === '+00' && !cautious ? day : HAS_TIME;
  };
}

function inZone(time: string, { timeZone, onRepeatedTime }: Spelling): string | Refusal {
  if (!timeZone || timeZone.isUtc) return `${time}+00`;
  const offsets = timeZone.offsetsOf(clockTimeOf(time));
  const offset = offsets.at(-1);
  if (offset === undefined) return { reason: `is a time that clocks in ${timeZone.name} skipped`, isOfType: true };
  if (offsets.length > 1) onRepeatedTime?.(time);
  return time + offsetText(offset);
}

/** Where the clocks skip midnight, the day starts at that change. */
function startOfDay(day: string, { timeZone }: Spelling): string {
  const midnight = `${day} ${MIDNIGHT}`;
  if (!timeZone || timeZone.isUtc) return `${midnight}+00`;
  const time = clockTimeOf(midnight);
  return midnight + offsetText(timeZone.offsetsOf(time)[0] ?? timeZone.offsetAt(time - DAY_MS));
}

function startsWithIsoDate(text: string): boolean {
  if (text.charCodeAt(4) !== HYPHEN || text.charCodeAt(7) !== HYPHEN) return false;
  return isRealDay(numberAt(text, 0, 4), numberAt(text, 5, 7), numberAt(text, 8, 10));
}

function numberAt(text: string, start: number, end: number): number {
  let number = 0;
  for (let at = start; at < end; at++) {
    const code = text.charCodeAt(at);
    if (!isDigit(code)) return -1;
    number = number * 10 + code - 0x30;
  }
  return number;
}

function isRealDay(year: number, month: number, day: number): boolean {
  const leapDay = month === 2 && year % 4 === 0 && (year % 100 !== 0 || year % 400 === 0) ? 1 : 0;
  return year >= 1 && day >= 1 && day <= (DAYS_IN_MONTH[month] ?? 0) + leapDay;
}

function calendarDay({ year = '', month = '', day = '' }: DateParts, earliestYear: number): string | Refusal {
  const fullYear = year.length > 2 ? Number(year) : earliestYear + ((Number(year) + 100 - (earliestYear % 100)) % 100);
  const monthOfYear = monthNumber(month);
  if (!isRealDay(fullYear, monthOfYear, Number(day))) return NO_SUCH_DAY;
  return `${padded(fullYear, 4)}-${padded(monthOfYear)}-${padded(day)}`;
}

function timeOfDay({ hour, minute = '0', second = '0', fraction = '', half }: DateParts): string | Refusal {
  let hours = Number(hour);
  if (hours > (half ? 12 : 23) || Number(minute) > 59 || Number(second) > 59) return NO_SUCH_TIME;
  if (half) hours = (hours % 12) + (half.toUpperCase() === 'P' ? 12 : 0);
  const digits = fraction && fraction.replace(/0+$/, '');
  if (digits.length > FRACTION_DIGITS) return TOO_FINE;
  return `${padded(hours)}:${padded(minute)}:${padded(second)}${digits && `.${digits}`}`;
}

function zoneOffset(zone: string): string | Refusal {
  const [, sign = '+', hours = '00', minutes = '00'] = /([-+])(\d\d):?(\d\d)?/.exec(zone) ?? [];
  if (Number(hours) > MAX_OFFSET_HOURS || Number(minutes) > 59) return NO_SUCH_ZONE;
  return minutes === '00' ? sign + hours : `${sign}${hours}:${minutes}`;
}

function padded(part: number | string, width = 2): string {
  return String(part).padStart(width, '0');
}
