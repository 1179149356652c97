import { sql, type Sql } from '../sql.js';
import type { Database } from './database.js';
import { LOCK_SPACE } from './locks.js';

/** True unless a backup is being made, and then none begins until the transaction ends. */
export const NO_BACKUP: Sql = sql`pg_try_advisory_xact_lock_shared(${LOCK_SPACE.backup}, 0)`;

/** For work that removes stored files, which a backup may have yet to copy. Null if it was not done. */
export function unlessBackingUp<T>(pool: Database, work: () => Promise<T>): Promise<T | null> {
  return pool.transaction(async (db) => {
    const { isFree } = await db.row<{ isFree: boolean }>(sql`select ${NO_BACKUP} as "isFree"`);
    return isFree ? work() : null;
  });
}

/** Waits for any other backup, and keeps files and segments from being removed. `work` is given the lock's connection. */
export function whileBackingUp<T>(pool: Database, work: (line: Database) => Promise<T>): Promise<T> {
  return pool.connection(async (line) => {
    await line.execute(sql`select pg_advisory_lock(${LOCK_SPACE.backup}, 0)`);
    try {
      return await work(line);
    } finally {
      await line.execute(sql`select pg_advisory_unlock(${LOCK_SPACE.backup}, 0)`);
    }
  });
}
