import type { Bindings, InternalName } from '../../../expression/index.js';
import type { Sql } from '../../../platform/sql.js';
import type { SplitBy } from './part.js';

/** A table type's part of the statement: one row for each record to be built, with `_position` and `_source`. */
export interface Base extends Pick<Bindings, 'value' | 'list' | 'recordCount' | 'key' | 'setCount'> {
  /** The sort keys that put its rows in order, where `_position` alone does not. */
  readonly order?: readonly Sql[];
  /** The columns that tell one set from another. */
  readonly partition: readonly Sql[];
  /** Whether `_source` can differ from `_position`, and so must be stored. */
  readonly hasSource: boolean;
  /** Where positions have gaps, none is greater. Otherwise they count the rows. */
  readonly lastPosition?: number;
  /** Its positions may skip some numbers, up to no known last one. */
  readonly hasGaps?: boolean;
  /** It neither sorts nor groups. */
  readonly isPlainScan?: boolean;
  /** How many rows it gives, where that is known beforehand. */
  readonly rows?: number;
  /** How its input can be divided, so that each part gives a run of its rows. */
  readonly splitsBy?: SplitBy;
  /** Where a probe's `_source` stands for several input records: a query for the place of each. */
  readonly placesOf?: (source: number) => Sql;
  /** Whether an expression has needed a set as a list decides if a large one is cut into parts. */
  readonly sets?: { isHeldAsList: boolean; readonly isReadByPosition: boolean; readonly couldJoin: boolean };
  /** Those that belong to the input record or the set. */
  internal(name: InternalName): Sql;
  relation(): Sql;
}

/** For a name that the checker does not allow with this table type. */
export function unavailable(): never {
  throw new Error('The checker let through a name that this table type does not have');
}
