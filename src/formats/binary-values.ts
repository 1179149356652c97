import { type ScalarType, storageType, type ValueType } from '../platform/value-type.js';
import { isDigit } from './values/conversion.js';

/**
 * Reads a conversion's result from the ASCII bytes between `start` and `end`, and writes it at `at` as PostgreSQL's
 * binary `COPY` takes it. It gives the number of bytes, which is at most `MOST_GROWTH` more than it read.
 */
export type Encoder = (text: Buffer, start: number, end: number, output: DataView, at: number) => number;

export const MOST_GROWTH = 12;

const MINUS = 0x2d;
const POINT = 0x2e;
const ZERO = 0x30;
const LETTER_T = 0x74;
/** A JavaScript number holds every whole number of this many digits. */
const SAFE_DIGITS = 15;
const NEGATIVE = 0x4000;
/** From 1 March of the year 0 to 1 January 2000, from which PostgreSQL counts. */
const EPOCH_DAYS = 730_425;

function digitsAt(text: Buffer, start: number, end: number): number {
  let number = 0;
  for (let at = start; at < end; at++) number = number * 10 + (text[at] ?? ZERO) - ZERO;
  return number;
}

export function putBigint(number: number, output: DataView, at: number): number {
  output.setInt32(at, Math.floor(number / 2 ** 32));
  output.setUint32(at + 4, number >>> 0);
  return 8;
}

const bigint: Encoder = (text, start, end, output, at) => {
  if (end - start <= SAFE_DIGITS)
    return putBigint(text[start] === MINUS ? -digitsAt(text, start + 1, end) : digitsAt(text, start, end), output, at);
  output.setBigInt64(at, BigInt(text.toString('latin1', start, end)));
  return 8;
};

/** The count of its base-10,000 digits, the first one's power, the sign, the decimal places, and those digits. */
const numeric: Encoder = (text, start, end, output, at) => {
  const first = text[start] === MINUS ? start + 1 : start;
  let point = first;
  while (point < end && text[point] !== POINT) point++;
  let size = 8;
  let group = 0;
  let missing = ((point - first - 1) & 3) + 1;
  for (let next = first; next < end || missing < 4; next++) {
    if (next === point && point < end) continue;
    group = group * 10 + (next < end ? (text[next] ?? ZERO) - ZERO : 0);
    if (--missing > 0) continue;
    output.setUint16(at + size, group);
    size += 2;
    group = 0;
    missing = 4;
  }
  output.setUint16(at, (size - 8) / 2);
  output.setInt16(at + 2, (point - first - 1) >> 2);
  output.setUint16(at + 4, first > start ? NEGATIVE : 0);
  output.setUint16(at + 6, Math.max(end - point - 1, 0));
  return size;
};

const float: Encoder = (text, start, end, output, at) => {
  output.setFloat64(at, Number(text.toString('latin1', start, end)));
  return 8;
};

/** Of `2026-03-31`. A year is taken to begin in March, so that its leap day is its last. */
function daysAt(text: Buffer, start: number): number {
  const month = digitsAt(text, start + 5, start + 7);
  const year = digitsAt(text, start, start + 4) - (month < 3 ? 1 : 0);
  const leapDays = (year >> 2) - Math.trunc(year / 100) + Math.trunc(year / 400);
  const beforeMonth = Math.trunc((153 * ((month + 9) % 12) + 2) / 5);
  return 365 * year + leapDays + beforeMonth + digitsAt(text, start + 8, start + 10) - 1 - EPOCH_DAYS;
}

const date: Encoder = (text, start, _end, output, at) => {
  output.setInt32(at, daysAt(text, start));
  return 4;
};

/** Of `17`, `17:05` or `17:05:30`. */
function secondsAt(text: Buffer, start: number, end: number): number {
  let seconds = 0;
  for (let at = start, unit = 3600; at < end; at += 3, unit /= 60) seconds += unit * digitsAt(text, at, at + 2);
  return seconds;
}

/** Microseconds, of `2026-03-31 17:05:00.25+05:30`. */
const datetime: Encoder = (text, start, end, output, at) => {
  const point = start + 19;
  let sign = text[point] === POINT ? point + 1 : point;
  while (isDigit(text[sign] ?? 0)) sign++;
  const fraction = sign > point ? digitsAt(text, point + 1, sign) * 10 ** (point + 7 - sign) : 0;
  const offset = secondsAt(text, sign + 1, end) * (text[sign] === MINUS ? -1 : 1);
  const seconds = daysAt(text, start) * 86_400 + secondsAt(text, start + 11, point) - offset;
  output.setBigInt64(at, BigInt(seconds) * 1_000_000n + BigInt(fraction));
  return 8;
};

const trueFalse: Encoder = (text, start, _end, output, at) => {
  output.setUint8(at, text[start] === LETTER_T ? 1 : 0);
  return 1;
};

const ENCODERS: Record<ScalarType, Encoder | undefined> = {
  string: undefined,
  bigstring: undefined,
  integer: bigint,
  decimal: numeric,
  float,
  date,
  datetime,
  trueFalse,
};

/** Text needs none. */
export function encoderOf(valueType: ValueType): Encoder | undefined {
  return storageType(valueType).text === 'numeric' ? numeric : ENCODERS[valueType.type];
}
