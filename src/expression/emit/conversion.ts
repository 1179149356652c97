import { sql, type Sql } from '../../platform/sql.js';
import { familyOf, sqlType, type Type } from '../types.js';
import { tagged, untagged } from './tagged.js';
import { derived, type Value } from './value.js';

/** Keeps null. The checker has already refused the conversions that make no sense. */
export function convert(value: Value, to: Type): Value {
  if (value.type === 'any' && to !== 'any') return { sql: untagged(value.sql, to), type: to };
  return value.type === to ? value : derived(conversion(value.sql, value.type, to), to, value);
}

function conversion(value: Sql, from: Type, to: Type): Sql {
  if (from === 'null') return sql`${value}::${sqlType(to)}`;
  if (to === 'any') return tagged(value, from);
  if (to === 'trueFalse') {
    return familyOf(from) === 'number' ? sql`(${value} <> 0)` : sql`nullif(${value} is not null, false)`;
  }
  if (to === 'string' && from === 'date') return sql`to_char(${value}::timestamp, 'YYYYMMDD')`;
  if (to === 'string' && from === 'datetime') return sql`to_char(${value}, 'YYYYMMDD.HH24MISS')`;
  if (from === 'trueFalse' && to !== 'string') return sql`${value}::integer::${sqlType(to)}`;
  // A direct cast to numeric keeps only 15 digits, and one to text may give an exponent.
  if (from === 'float') return sql`${value}::text::numeric::${sqlType(to)}`;
  return sql`${value}::${sqlType(to)}`;
}
