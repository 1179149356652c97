import type { Database } from '../../platform/database/database.js';
import type { Table } from '../model.js';
import { dropDiscarded } from '../storage/discard.js';
import { lockStoredTable, type StoredTable } from '../storage/stored-table.js';
import { lockShape } from '../storage/table-locks.js';

/** Long enough for an edit to end, and too short to wait for a run. */
const PATIENCE_MS = 1500;

/**
 * Deletes from a table at a moment when no run or import has any of it pinned, or refuses with `TableBusyError`. A
 * download reads from a snapshot, and keeps its segments until it ends. `db` is the pool.
 */
export async function whileUnpinned<T>(
  db: Database,
  table: Table,
  work: (db: Database, stored: StoredTable) => Promise<T>,
): Promise<T> {
  const result = await db.transaction(async (transaction) => {
    await lockShape(transaction, table, AbortSignal.timeout(PATIENCE_MS));
    return work(transaction, await lockStoredTable(transaction, table.id));
  });
  await dropDiscarded(db);
  return result;
}
