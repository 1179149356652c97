import { sql, type Sql } from '../../platform/sql.js';
import { familyOf, isWhole, sqlType, type Type } from '../types.js';

/*
 * A value whose type is known only when it is computed is `jsonb`. Text, exact numbers, truth and lists are JSON's own;
 * the others are tagged, as in {"date": "2026-03-31"}. Null is SQL's null, except inside a list.
 */

export function needsTag(type: Type): boolean {
  return type === 'float' || familyOf(type) === 'time';
}

export function tagged(value: Sql, type: Type): Sql {
  return needsTag(type) ? sql`millrace.tagged(${type}, to_jsonb(${value}))` : sql`to_jsonb(${value})`;
}

/** Fails, naming the value, if it cannot be one of this type. */
export function untagged(value: Sql, type: Type): Sql {
  return sql`millrace.untagged(${value}, ${isWhole(type) ? 'whole' : familyOf(type)})::${sqlType(type)}`;
}
