import type { ValueType } from '../../platform/value-type.js';
import type { Spelling } from './conversion.js';

/** What a conversion gives back just as it is: any text up to a length, or what a pattern matches. */
export type Plain = { readonly length: number | null } | { readonly pattern: string };

const DAY = String.raw`(?:0[1-9]|1[0-2])-(?:0[1-9]|1\d|2[0-8])|(?:0[13-9]|1[0-2])-(?:29|30)|(?:0[13578]|1[02])-31`;
const LEAP_YEAR = String.raw`[12]\d(?:0[48]|[2468][048]|[13579][26])`;
const MOST_DIGITS = 18;
const FLOAT_DIGITS = 6;

/** It need not cover all such values, since the conversion itself reads the others. A test holds the two together. */
export function plainValues(valueType: ValueType, { decimal, datePattern }: Spelling): Plain | undefined {
  const { type, length, precision, significantFigures, decimalPlaces } = valueType;
  const number = (digits: number, places: number): Plain | undefined => {
    const fraction = decimal === '.' && places > 0 ? String.raw`(?:\.\d{1,${places}})?` : '';
    return digits < 1
      ? undefined
      : { pattern: String.raw`-?(?:0|[1-9]\d{0,${Math.min(digits, MOST_DIGITS) - 1}})${fraction}` };
  };
  switch (type) {
    case 'string':
    case 'bigstring':
      return { length: length ?? null };
    case 'integer':
      return number(precision ?? MOST_DIGITS, 0);
    case 'decimal':
      if (significantFigures == null) return number(MOST_DIGITS, decimalPlaces ?? MOST_DIGITS);
      return number(significantFigures - (decimalPlaces ?? 0), decimalPlaces ?? 0);
    case 'float':
      return number(FLOAT_DIGITS, FLOAT_DIGITS);
    case 'date':
      return datePattern ? undefined : { pattern: String.raw`[12]\d{3}-(?:${DAY})|${LEAP_YEAR}-02-29` };
    case 'trueFalse':
      return { pattern: 'true|false' };
    case 'datetime':
      return undefined;
  }
}
