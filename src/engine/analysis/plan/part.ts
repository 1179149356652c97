import { join, sql, type Sql } from '../../../platform/sql.js';

/** By the input records' places, or by their first group attribute. Either way the parts' records follow one another. */
export type SplitBy = 'place' | 'key';

/** One range of a table's input. The first has no `from` and the last no `until`. */
export interface Part {
  readonly by: SplitBy;
  readonly from?: Sql;
  readonly until?: Sql;
}

/** Nulls sort last, so the last part has them. Left bare, a range would be guessed to keep very few records. */
export function isInPart(value: Sql, { from, until }: Part): Sql {
  const tests = [...(from ? [sql`${value} >= ${from}`] : []), ...(until ? [sql`${value} < ${until}`] : [])];
  return sql`coalesce(${join([true, ...tests], sql` and `)}, ${until === undefined})`;
}
