import { join, sql } from '../../platform/sql.js';
import { derived, type Value } from '../emit/value.js';
import { dateTemplate, hasAny, OFFSET_MARK, readDatePattern } from '../patterns/date-pattern.js';
import { readNumberPattern } from '../patterns/number-pattern.js';
import type { Call } from './definition.js';
import { onTheClock, timeType } from './dates.js';

export function writeTime(call: Call, pattern: string): Value {
  const pieces = readDatePattern(pattern);
  const value = call.value(0, hasAny(pieces, 'XZz') ? 'datetime' : timeType(call.types[0]));
  const text = sql`to_char(${onTheClock(value)}, ${dateTemplate(pieces)})`;
  if (!hasAny(pieces, 'X')) return derived(text, 'string', value);
  const zero = `${OFFSET_MARK}[+]00(:?00)?${OFFSET_MARK}`;
  return derived(sql`replace(regexp_replace(${text}, ${zero}, 'Z', 'g'), ${OFFSET_MARK}, '')`, 'string', value);
}

/** `to_char` is quicker, but knows only the plainest patterns, and only numbers that fit its template. */
const TEMPLATE_DIGITS = 12;

export function writeNumber(call: Call, pattern: string): Value {
  const { leastWhole, leastPlaces, mostPlaces, groupSize, multiplier, affixes } = readNumberPattern(pattern);
  const number = call.emitter.share(call.value(0, 'decimal'));
  const shape = join([leastWhole, leastPlaces, mostPlaces, groupSize]);
  const thorough = sql`millrace.write_number(${number.sql} * ${multiplier}, ${shape}, array[${join(affixes)}])`;
  const isPlain = affixes.join('|') === '||-|' && leastPlaces === mostPlaces && (groupSize === 0 || groupSize === 3);
  if (!isPlain || leastWhole < 1 || leastWhole > TEMPLATE_DIGITS) return derived(thorough, 'string', number);
  const whole = '0'.repeat(leastWhole).padStart(TEMPLATE_DIGITS, '9');
  const template = `FM${groupSize ? whole.replace(/\d{3}(?=\d)/g, '$&,') : whole}${mostPlaces ? '.' : ''}${'0'.repeat(mostPlaces)}`;
  const most = 10 ** TEMPLATE_DIGITS - 1;
  const fits = sql`${number.sql} between ${-most} and ${most}`;
  return derived(
    sql`case when ${fits} then to_char(${number.sql}, ${template}) else ${thorough} end`,
    'string',
    number,
  );
}
