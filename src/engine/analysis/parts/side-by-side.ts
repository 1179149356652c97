import type { Database } from '../../../platform/database/database.js';
import { sqlState } from '../../../platform/database/sql-state.js';
import { TOO_MANY_CONNECTIONS } from '../../../platform/postgres/patient-pool.js';
import { sql } from '../../../platform/sql.js';

/** The parts of all the runs in one process take no more connections than this. */
const PART_CONNECTIONS = 8;

let taken = 0;

/**
 * Gives `work` from two to `wanted` transactions that all see the database as of one moment, and commits them if it
 * succeeds. Without two connections to spare it gives nothing.
 */
export async function sideBySide<T>(
  pool: Database,
  wanted: number,
  work: (transactions: readonly Database[]) => Promise<T>,
): Promise<T | undefined> {
  const count = Math.min(wanted, PART_CONNECTIONS - taken);
  if (count < 2) return undefined;
  const open = (opened: readonly Database[], snapshot?: string): Promise<T> =>
    opened.length === count
      ? work(opened)
      : pool.snapshot(async (db) => {
          if (snapshot) await db.execute(sql`set transaction snapshot ${snapshot}`);
          const shared = snapshot ?? (await db.row<{ id: string }>(sql`select pg_export_snapshot() as id`)).id;
          return open([...opened, db], shared);
        });
  taken += count;
  try {
    return await open([]);
  } catch (error) {
    if (sqlState(error) === TOO_MANY_CONNECTIONS) return undefined;
    throw error;
  } finally {
    taken -= count;
  }
}

/** None may still be at work when the transactions end. */
export async function allOrFirstFailure<T>(attempts: readonly Promise<T>[]): Promise<T[]> {
  await Promise.allSettled(attempts);
  return Promise.all(attempts);
}
