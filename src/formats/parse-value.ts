import type { ValueType } from '../platform/value-type.js';
import { conversion } from './values/convert.js';

/**
 * Reads one typed value, with a decimal point and no date whose order is in doubt. `value` is text that PostgreSQL
 * casts exactly; `reason` follows the value in a sentence: "is not a number".
 */
export function parseValue(text: string, type: ValueType): { value: string } | { reason: string } {
  const result = conversion(type, { decimal: '.' })(text);
  return typeof result === 'string' ? { value: result } : result;
}
