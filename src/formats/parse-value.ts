import type { ValueType } from '../platform/value-type.js';
import { conversion } from './values/convert.js';
import { TimeZone } from './values/time-zone.js';

/**
 * Reads one typed value, with a decimal point and no date whose order is in doubt. `value` is text that PostgreSQL
 * casts exactly; `reason` follows the value in a sentence: "is not a number". A time without an offset is in
 * `timeZone`, or else UTC.
 */
export function parseValue(text: string, type: ValueType, timeZone?: string): { value: string } | { reason: string } {
  const result = conversion(type, { decimal: '.', timeZone: TimeZone.named(timeZone) })(text);
  return typeof result === 'string' ? { value: result } : result;
}
