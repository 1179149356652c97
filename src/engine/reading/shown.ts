import type { ValueType } from '../../platform/value-type.js';

/** Turns a stored value into the text that people see, and could type to get the same value. */
export type Showing = (value: string) => string;

const STORED_MOMENT = /^(\d{4}-\d\d-\d\d) (\d\d:\d\d:\d\d)(\.\d+)?\+00$/;
const clocks = new Map<string, Intl.DateTimeFormat>();

export function showing({ type, decimalPlaces }: ValueType, timeZone: string): Showing {
  if (type === 'trueFalse') return (value) => String(value.startsWith('t'));
  if (type === 'decimal' && decimalPlaces != null) return (value) => withPlaces(value, decimalPlaces);
  if (type !== 'datetime') return (value) => value;
  return (value) => (timeZone === 'UTC' ? value.replace(/\+00$/, '') : inZone(value, timeZone));
}

export function shown(type: ValueType, value: string | null | undefined, timeZone: string): string | null {
  return value == null ? null : showing(type, timeZone)(value);
}

/** Only zeros are added or dropped: it never rounds. */
function withPlaces(value: string, places: number): string {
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
