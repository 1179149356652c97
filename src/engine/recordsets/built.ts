import type { Database } from '../../platform/database/database.js';
import { join, sql, type Sql } from '../../platform/sql.js';
import { column, segmentTable } from '../storage/physical.js';
import type { StoredColumn } from '../storage/shape.js';

/** A recordset's records, written apart in a new segment: `_position`, and a column for each attribute. */
export interface Built {
  readonly segmentId: number;
  readonly records: number;
  /** Positions are unique and lie within these, but may have gaps. */
  readonly firstPosition: number;
  readonly lastPosition: number;
  /** Whether it has `_source`. If not, a record's position is also its line or its input's place. */
  readonly hasSource: boolean;
  readonly carriesUids?: true;
  /** The table's data version when its predecessor's UIDs were joined in. */
  readonly uidsAt?: number;
  /** It has `_replaces` and `_parents`, the versions that each record supersedes and their families, and `_deletes`. */
  readonly supersedes?: true;
  /** Another connection wrote it, and it is dropped later unless it is claimed. */
  readonly isCommitted?: true;
}

/** A recordset's records, in one segment or in several that follow one another. */
export interface Whole extends Omit<Built, 'segmentId' | 'isCommitted'> {
  /** With each, what to add to its positions to have the whole's. */
  readonly parts: readonly (Built & { readonly shift: number })[];
  /** All the records, to be put after `from`. */
  readonly relation: Sql;
}

export function wholeOf(columns: readonly StoredColumn[], first: Built, ...others: readonly Built[]): Whole {
  let lastPosition = first.firstPosition - 1;
  const parts = [first, ...others].map((part) => {
    const shift = lastPosition + 1 - part.firstPosition;
    lastPosition = part.lastPosition + shift;
    return { ...part, shift };
  });
  const rest = [
    ...(first.hasSource ? [sql`_source`] : []),
    ...(first.carriesUids ? [sql`_uid`] : []),
    ...columns.map(({ id }) => column(id)),
  ];
  const branches = parts.map(
    ({ segmentId, shift }) =>
      sql`select ${join([sql`_position + ${shift} as _position`, ...rest])} from ${segmentTable(segmentId)}`,
  );
  const relation = others.length > 0 ? sql`(${join(branches, sql` union all `)})` : segmentTable(first.segmentId);
  const records = parts.reduce((sum, part) => sum + part.records, 0);
  return { ...first, parts, records, lastPosition, relation: sql`${relation} built` };
}

/** A committed segment may be in a backup that is under way, so it is left to be dropped with the discarded ones. */
export async function letGo(db: Database, parts: readonly Built[]): Promise<void> {
  for (const { segmentId, isCommitted } of parts)
    if (!isCommitted) await db.execute(sql`drop table ${segmentTable(segmentId)}`);
}
