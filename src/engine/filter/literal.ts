import { isDeepStrictEqual } from 'node:util';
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

const HAS_TIME = /\d[:T]\d/;
const NOT_UTC = 'Etc/GMT-1';

export function readLiteral(text: string, against: ScalarType): TypedSql | { reason: string } {
  if (isText(against)) return { sql: sql`${text}::text`, type: 'string' };
  let reason = '';
  for (const type of literalTypes(against)) {
    const parsed = parseValue(text, { type });
    if ('value' in parsed) {
      return type === 'datetime'
        ? timeLiteral(text, parsed.value)
        : { sql: sql`${parsed.value}::${storageType({ type })}`, type };
    }
    reason = parsed.reason;
  }
  return { reason };
}

/**
 * A day stands for all its hours. A written time is one instant, even if it is midnight: in the session's time zone,
 * unless it has an offset and so reads the same in any.
 */
function timeLiteral(text: string, inUtc: string): TypedSql {
  if (!HAS_TIME.test(text)) return { sql: sql`${inUtc}::date`, type: 'date' };
  const hasOffset = isDeepStrictEqual(parseValue(text, { type: 'datetime' }, NOT_UTC), { value: inUtc });
  return { sql: hasOffset ? sql`${inUtc}::timestamptz` : sql`${inUtc}::timestamp::timestamptz`, type: 'datetime' };
}
