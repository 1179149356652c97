import type { ValueType } from '../../platform/value-type.js';
import { counted } from '../../platform/wording.js';
import type { Conversion, Refusal, Spelling } from './conversion.js';
import { numberReader, OUT_OF_RANGE } from './number-spelling.js';

/** The limits of PostgreSQL's `numeric`. */
const MAX_WHOLE_DIGITS = 131_072;
const MAX_PLACES = 16_383;

const SAFE_INTEGER_DIGITS = 18;
/** A Float holds every number of this many digits. */
const SAFE_FLOAT_DIGITS = 15;
/** Any Float can be written in this many digits, so no more are needed to name one. */
const MAX_FLOAT_DIGITS = 17;

const HAS_FRACTION: Refusal = { reason: 'is not a whole number' };
const BEYOND_64_BITS: Refusal = { reason: 'is too large for an Integer without a Precision' };
const BEYOND_FLOAT: Refusal = { reason: 'has more digits than a Float holds' };

export function integerConversion({ precision }: ValueType, spelling: Spelling): Conversion {
  const read = numberReader(spelling);
  return (text) => {
    let value = read(text);
    if (typeof value !== 'string') return value;
    const point = value.indexOf('.');
    if (point >= 0) {
      if (placesNeeded(value) > 0) return HAS_FRACTION;
      value = value.slice(0, point);
    }
    if (precision) {
      return wholeDigits(value) > precision ? { reason: `has more than ${counted(precision, 'digit')}` } : value;
    }
    return value.length <= SAFE_INTEGER_DIGITS || fits64Bits(value) ? value : BEYOND_64_BITS;
  };
}

export function decimalConversion({ significantFigures, decimalPlaces }: ValueType, spelling: Spelling): Conversion {
  const read = numberReader(spelling);
  const unlimited = significantFigures == null && decimalPlaces == null;
  return (text) => {
    const value = read(text);
    if (typeof value !== 'string' || (unlimited && value.length <= MAX_PLACES)) return value;
    const point = value.indexOf('.');
    const whole = wholeDigits(value);
    if (whole > MAX_WHOLE_DIGITS || (point >= 0 && value.length - point - 1 > MAX_PLACES)) return OUT_OF_RANGE;
    const places = placesNeeded(value);
    if (decimalPlaces != null && places > decimalPlaces) {
      return { reason: `has more than ${counted(decimalPlaces, 'decimal place')}` };
    }
    if (significantFigures != null && whole + (decimalPlaces ?? places) > significantFigures) {
      const ofWhich = decimalPlaces ? ` with ${counted(decimalPlaces, 'decimal place')}` : '';
      return { reason: `does not fit in ${counted(significantFigures, 'significant figure')}${ofWhich}` };
    }
    // Spare zeros go, so that the stored value shows no more places than the attribute has.
    if (decimalPlaces == null || point < 0) return value;
    return value.slice(0, decimalPlaces ? point + 1 + decimalPlaces : point);
  };
}

export function floatConversion(spelling: Spelling): Conversion {
  const read = numberReader(spelling);
  return (text) => {
    const value = read(text);
    if (typeof value !== 'string' || value.length <= SAFE_FLOAT_DIGITS) return value;
    const float = Number(value);
    const digits = significantDigits(value);
    if (!Number.isFinite(float) || (float === 0 && digits)) return OUT_OF_RANGE;
    if (digits.length > MAX_FLOAT_DIGITS) return BEYOND_FLOAT;
    // A fraction's last digit varies with the program that printed it; a whole number's may be part of an id.
    const isChanged =
      placesNeeded(value) === 0 &&
      digits.length > SAFE_FLOAT_DIGITS &&
      significantDigits(float.toExponential(digits.length - 1).split('e')[0] ?? '') !== digits;
    return isChanged ? BEYOND_FLOAT : value;
  };
}

function fits64Bits(value: string): boolean {
  return wholeDigits(value) <= SAFE_INTEGER_DIGITS + 1 && BigInt.asIntN(64, BigInt(value)) === BigInt(value);
}

function wholeDigits(value: string): number {
  const start = value.startsWith('-') ? 1 : 0;
  const point = value.indexOf('.');
  return value[start] === '0' ? 0 : (point < 0 ? value.length : point) - start;
}

function placesNeeded(value: string): number {
  const point = value.indexOf('.');
  return point < 0 ? 0 : endOfNonZeros(value) - point - 1;
}

function significantDigits(value: string): string {
  const digits = value.replace(/\D/g, '').replace(/^0+/, '');
  return digits.slice(0, endOfNonZeros(digits));
}

function endOfNonZeros(text: string): number {
  let end = text.length;
  while (text[end - 1] === '0') end--;
  return end;
}
