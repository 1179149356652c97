import { join, NOTHING, sql, type Sql } from '../../../platform/sql.js';

/** Nothing where there are no parts. */
export function clause(keyword: Sql, parts: readonly Sql[], separator?: Sql): Sql {
  return parts.length > 0 ? sql`${keyword} ${join(parts, separator)}` : NOTHING;
}

export function allOf(conditions: readonly Sql[]): Sql {
  return join([sql`true`, ...conditions.map((condition) => sql`(${condition})`)], sql` and `);
}

export const SO_FAR = sql`rows unbounded preceding`;
export const WHOLE = sql`rows between unbounded preceding and unbounded following`;

export function over(partition: readonly Sql[], order: readonly Sql[], frame = SO_FAR): Sql {
  return sql`over (${clause(sql`partition by`, partition)} ${clause(sql`order by`, order)} ${frame})`;
}

/** Null equals null, and unlike `is not distinct from` a join can hash on it. */
export function same(left: Sql, right: Sql): Sql {
  // Of a list, both null and the empty one give an empty array.
  return sql`(array[${left}] = array[${right}] and (${left} is not distinct from null) = (${right} is not distinct from null))`;
}

/** The key's values for a message, after a space. */
export function forKey(keys: readonly Sql[]): Sql {
  const shown = keys.map((key) => sql`coalesce('"' || (${key})::text || '"', 'null')`);
  return keys.length === 0 ? sql`''` : sql`concat(' for the key ', concat_ws(', ', ${join(shown)}))`;
}
