import { join, sql, type Sql } from '../../../platform/sql.js';
import type { Pipe, SortKey } from '../../model.js';
import { unavailable } from './base.js';

/** By the input records' places, or by the first attribute that orders them. Either way the parts' records follow one another. */
export type SplitBy = 'place' | 'key';

/** A place or a key, and whether the boundary lies just after it or just before. */
export interface Boundary {
  readonly value: Sql;
  readonly isAfter: boolean;
}

/** One range of a table's input. The first has no `from` and the last no `until`. */
export interface Part {
  readonly by: SplitBy;
  /** The greatest keys come first. */
  readonly descends?: boolean;
  readonly from?: Boundary;
  readonly until?: Boundary;
}

export function splitKey({ group: [attributeId], sort: [first] }: Pipe): SortKey {
  return attributeId === undefined ? (first ?? unavailable()) : { attributeId, descending: false };
}

export function isOneKey({ from, until }: Part): boolean {
  return from !== undefined && from.value === until?.value;
}

/** Nulls sort last, so the last part has them. Left bare, a range would be guessed to keep very few records. */
export function isInPart(value: Sql, part: Part): Sql {
  const { from, until } = part;
  // PostgreSQL then leaves it out of the sort, where it would make every comparison a slow one.
  if (from && isOneKey(part)) return sql`${value} = ${from.value}`;
  const precedes = (first: Sql, second: Sql, orEquals: boolean): Sql =>
    join(part.descends ? [second, first] : [first, second], orEquals ? sql` <= ` : sql` < `);
  const tests = [
    from ? precedes(from.value, value, !from.isAfter) : true,
    until ? precedes(value, until.value, until.isAfter) : true,
  ];
  return sql`coalesce(${join(tests, sql` and `)}, ${until === undefined})`;
}
