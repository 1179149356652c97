import { DAY_MS } from '../values/time-zone.js';

/** The serial number of 1 January 1970, in each of Excel's date systems. */
export const EPOCH_SERIAL = { 1900: 25_569, 1904: 24_107 } as const;
export type DateSystem = keyof typeof EPOCH_SERIAL;

/** 1 March 1900. Excel counts a 29 February 1900 before it, and other programs do not. */
export const FIRST_AGREED_SERIAL = 61;
const LAST_DAY = Date.UTC(9999, 11, 31) / DAY_MS;
const REMEMBERED_DAYS = 20_000;

const dayTexts = new Map<number, string>();

/** `2026-03-31`, with the time if it has one or `withTime` is set. Undefined for a number that is no date. */
export function serialDate(serial: number, system: DateSystem, withTime: boolean): string | undefined {
  const milliseconds = Math.round(serial * DAY_MS);
  const whole = Math.floor(milliseconds / DAY_MS);
  const time = milliseconds - whole * DAY_MS;
  const isEarly = system === 1900 && whole < FIRST_AGREED_SERIAL;
  const day = whole - EPOCH_SERIAL[system] + Number(isEarly && whole > 0);
  if (!(day <= LAST_DAY && whole > -693_000)) return undefined;
  const date = isEarly && whole === FIRST_AGREED_SERIAL - 1 ? '1900-02-29' : dayText(day);
  return time > 0 || withTime ? `${date} ${clockText(time)}` : date;
}

/** A time of day or a duration, as `17:05:00` or `36:00:00`. */
export function serialTime(serial: number): string {
  return (serial < 0 ? '-' : '') + clockText(Math.round(Math.abs(serial) * DAY_MS));
}

function dayText(day: number): string {
  let text = dayTexts.get(day);
  if (text === undefined) {
    text = new Date(day * DAY_MS).toISOString().slice(0, 10);
    if (dayTexts.size < REMEMBERED_DAYS) dayTexts.set(day, text);
  }
  return text;
}

function clockText(milliseconds: number): string {
  const seconds = Math.floor(milliseconds / 1000);
  const fraction = milliseconds % 1000 ? `.${padded(milliseconds % 1000, 3)}` : '';
  return `${padded(seconds / 3600)}:${padded((seconds / 60) % 60)}:${padded(seconds % 60)}${fraction}`;
}

function padded(part: number, width = 2): string {
  return String(Math.floor(part)).padStart(width, '0');
}
