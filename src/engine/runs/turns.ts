import type { Database } from '../../platform/database/database.js';
import { LOCK_SPACE } from '../../platform/database/locks.js';
import { sql, type Sql } from '../../platform/sql.js';
import type { Tracker } from '../activity/tracker.js';
import type { Table } from '../model.js';

/**
 * Every run holds one lock, shared unless it runs alone, and PostgreSQL grants it in the order of asking. A run takes
 * it before any other and never changes its kind, so whatever it waits for is already running and will end.
 */
export function amongRuns<T>(
  db: Database,
  tracker: Tracker,
  alone: Table | undefined,
  work: () => Promise<T>,
): Promise<T> {
  const waiting = alone
    ? `${alone.name} runs alone, so it is waiting for other runs to end.`
    : 'Waiting for a table that runs alone.';
  return holding(db, tracker, sql`xact_lock${alone ? sql`` : sql`_shared`}(${LOCK_SPACE.alone}, 0)`, waiting, work);
}

/** One run of the table at a time, across all processes. `turn` is a transaction in the system's time zone. */
export function inTurn<T>(
  db: Database,
  tracker: Tracker,
  table: Table,
  work: (turn: Database) => Promise<T>,
): Promise<T> {
  const waiting = `Waiting for another run of ${table.name}.`;
  return holding(db, tracker, sql`xact_lock(${LOCK_SPACE.turn}, ${table.id})`, waiting, work);
}

function holding<T>(
  db: Database,
  tracker: Tracker,
  lock: Sql,
  waiting: string,
  work: (holder: Database) => Promise<T>,
): Promise<T> {
  return db.transaction(async (holder) => {
    await tracker.attach(holder);
    const { held } = await holder.row<{ held: boolean }>(sql`select pg_try_advisory_${lock} as held`);
    if (!held) {
      await tracker.log('info', waiting);
      await holder.execute(sql`select pg_advisory_${lock}`);
    }
    return work(holder);
  });
}
