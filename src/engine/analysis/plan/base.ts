import type { Bindings } from '../../../expression/bindings.js';
import type { Sql } from '../../../platform/sql.js';

/** A table type's part of the statement: one row for each record to be built, with `_position` and `_source`. */
export interface Base extends Pick<Bindings, 'value' | 'list' | 'recordCount' | 'key' | 'setCount'> {
  /** Whether `_source` can differ from `_position`, and so must be stored. */
  readonly hasSource: boolean;
  /** No position is greater, given how many records came out. */
  lastPosition(records: number): number;
  relation(): Sql;
}

/** For a name that the checker does not allow with this table type. */
export function unavailable(): never {
  throw new Error('The checker let through a name that this table type does not have');
}
