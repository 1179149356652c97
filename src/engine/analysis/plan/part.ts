import { join, sql, type Sql } from '../../../platform/sql.js';

/** By the input records' places, or by their first group attribute. Either way the parts' records follow one another. */
export type SplitBy = 'place' | 'key';

/** A place or a key, and whether the boundary lies just after it or just before. */
export interface Boundary {
  readonly value: Sql;
  readonly isAfter: boolean;
}

/** One range of a table's input. The first has no `from` and the last no `until`. */
export interface Part {
  readonly by: SplitBy;
  readonly from?: Boundary;
  readonly until?: Boundary;
}

export function isOneKey({ from, until }: Part): boolean {
  return from !== undefined && from.value === until?.value;
}

/** Nulls sort last, so the last part has them. Left bare, a range would be guessed to keep very few records. */
export function isInPart(value: Sql, part: Part): Sql {
  const { from, until } = part;
  // PostgreSQL then leaves it out of the sort, where it would make every comparison a slow one.
  if (from && isOneKey(part)) return sql`${value} = ${from.value}`;
  const tests = [
    from ? sql`${value} ${from.isAfter ? sql`>` : sql`>=`} ${from.value}` : true,
    until ? sql`${value} ${until.isAfter ? sql`<=` : sql`<`} ${until.value}` : true,
  ];
  return sql`coalesce(${join(tests, sql` and `)}, ${until === undefined})`;
}
