import { clockTimeOf, offsetText, type TimeZone } from '../values/time-zone.js';

const STORED = /^\d{4}-\d\d-\d\d \d\d:\d\d:\d\d(\.\d+)?([-+])(\d\d)(?::(\d\d))?(?::(\d\d))?$/;
const FIRST_TIME = Date.parse('0001-01-01T00:00:00Z');
const LAST_TIME = Date.parse('9999-12-31T23:59:59Z');

export interface LocalTime {
  /** `2026-03-31 17:05:00.5` */
  readonly clock: string;
  readonly offset: string;
  /** The clock alone would not be read back as this instant. */
  readonly needsOffset: boolean;
}

/** A datetime from PostgreSQL, as the zone's clocks show it. Undefined outside the years 1 to 9999. */
export function localTime(stored: string, zone: TimeZone): LocalTime | undefined {
  const match = STORED.exec(stored);
  if (!match) return undefined;
  if (zone.isUtc && stored.endsWith('+00')) return { clock: stored.slice(0, -3), offset: '+00:00', needsOffset: false };
  const [, fraction = '', sign, hours, minutes = 0, seconds = 0] = match;
  const storedOffset = ((Number(hours) * 60 + Number(minutes)) * 60 + Number(seconds)) * (sign === '-' ? -1000 : 1000);
  const instant = clockTimeOf(stored) - storedOffset;
  const local = zone.offsetAt(instant);
  // ISO 8601 has no seconds in an offset, as zones had before standard time.
  const isWritable = local % 60_000 === 0 && instant + local >= FIRST_TIME && instant + local <= LAST_TIME;
  const offset = isWritable ? local : 0;
  const iso = new Date(instant + offset).toISOString();
  return {
    clock: `${iso.slice(0, 10)} ${iso.slice(11, 19)}${fraction}`,
    offset: offsetText(offset),
    needsOffset: !isWritable || zone.offsetsOf(instant + offset).length > 1,
  };
}

/** Excel takes a time with an offset for text, so it has one only where it must. */
export function spreadsheetTime(stored: string, zone: TimeZone): string {
  const time = localTime(stored, zone);
  return time ? time.clock + (time.needsOffset ? time.offset : '') : stored;
}
