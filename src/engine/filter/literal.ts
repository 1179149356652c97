import type { TypedSql } from '../../expression/index.js';
import { parseValue } from '../../formats/parse-value.js';
import { sql } from '../../platform/sql.js';
import { isText, storageType, type ScalarType } from '../../platform/value-type.js';

/**
 * The types that a literal may have against an attribute, in order of preference. It need not fit the attribute:
 * an Integer can be "greater than 2.5", and a Datetime can equal a day.
 */
function literalTypes(type: ScalarType): ScalarType[] {
  if (type === 'integer') return ['integer', 'decimal'];
  return type === 'date' ? ['datetime'] : [type];
}

const DAY_ALONE = /^\d{4}-\d\d-\d\d$/;

export function readLiteral(text: string, against: ScalarType): TypedSql | { reason: string } {
  if (isText(against)) return { sql: sql`${text}::text`, type: 'string' };
  let reason = '';
  for (const type of literalTypes(against)) {
    const parsed = parseValue(text, { type });
    if ('value' in parsed) {
      // A day stands for all its hours. A written time is one instant, even if it is midnight.
      const written = type === 'datetime' && DAY_ALONE.test(parsed.value) ? 'date' : type;
      return { sql: sql`${parsed.value}::${storageType({ type: written })}`, type: written };
    }
    reason = parsed.reason;
  }
  return { reason };
}
