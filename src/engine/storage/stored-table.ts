import type { Database } from '../../platform/database/database.js';
import { sql, type Sql } from '../../platform/sql.js';
import { NotFoundError } from '../../platform/user-error.js';
import type { Problem } from '../model.js';
import { buildIndexes } from './indexes.js';
import { createSharedSegment, idArray } from './segment.js';
import { EMPTY_SHAPE, type Shape } from './shape.js';
import { holdShapeSql } from './table-locks.js';

export interface PublishFailure {
  /** The shape that could not be published. Once the definition has another, the failure no longer applies. */
  readonly shape: Shape;
  readonly problem: Problem;
}

/** The engine's own state of a table. */
export interface StoredTable {
  readonly id: number;
  readonly shape: Shape;
  readonly failure: PublishFailure | null;
  readonly sharedSegmentId: number;
  readonly lastVersion: number;
  /** Every write advances it, so it also gives the order in which recordsets were completed. */
  readonly dataVersion: number;
  /** What was Kept when it was last written. */
  readonly keptSignatures: readonly string[];
}

export async function createStoredTable(db: Database, tableId: number): Promise<void> {
  const sharedSegmentId = await createSharedSegment(db, tableId);
  await db.execute(sql`
    insert into millrace.stored_table (id, shape, shared_segment_id)
    values (${tableId}, ${JSON.stringify(EMPTY_SHAPE)}, ${sharedSegmentId})`);
  await buildIndexes(db, sharedSegmentId);
}

export function storedTables(db: Database, tableIds: readonly number[]): Promise<StoredTable[]> {
  return read(db, tableIds, sql``);
}

async function read(db: Database, tableIds: readonly number[], locking: Sql): Promise<StoredTable[]> {
  const tables = await db.prepared<StoredTable>(sql`
    select id, shape, failure, shared_segment_id as "sharedSegmentId", last_version::float8 as "lastVersion",
      data_version as "dataVersion", kept_signatures as "keptSignatures"
    from millrace.stored_table where id = any (${idArray(tableIds)}) and not deleted ${locking}`);
  if (tables.length < new Set(tableIds).size) throw new NotFoundError('That table has been deleted.');
  return tables;
}

export async function storedTable(db: Database, tableId: number): Promise<StoredTable> {
  return (await storedTables(db, [tableId]))[0] as StoredTable;
}

/** The one short lock that completions and rollbacks of a table take in turn. Readers never wait for it. */
export async function lockStoredTable(db: Database, tableId: number): Promise<StoredTable> {
  return (await read(db, [tableId], sql`for no key update`))[0] as StoredTable;
}

/** Holds the table's shape and then locks it, in one statement. Locking reads the row again after any wait. */
export async function holdAndLock(db: Database, tableId: number): Promise<StoredTable> {
  return (await read(db, [tableId], sql`and ${holdShapeSql(tableId)} is not null for no key update`))[0] as StoredTable;
}
