import { setTimeout as sleep } from 'node:timers/promises';
import type { Database } from '../../platform/database/database.js';
import { LOCK_SPACE } from '../../platform/database/locks.js';
import { sqlState } from '../../platform/database/sql-state.js';
import { join, sql, type Sql } from '../../platform/sql.js';
import { UserError } from '../../platform/user-error.js';

export const LOCK_NOT_AVAILABLE = '55P03';
const PATIENCE_MS = 20_000;
export const ATTEMPT_MS = 100;

export class TableBusyError extends UserError {}

/** Keeps the tables' shapes as they are until the transaction ends. Runs and imports hold it. */
export async function holdShapes(db: Database, tableIds: readonly number[]): Promise<void> {
  const holds = tableIds.toSorted((a, b) => a - b).map((id) => sql`select ${holdShapeSql(id)}`);
  if (holds.length > 0) await db.execute(join(holds, sql`;`));
}

export function holdShapeSql(tableId: number): Sql {
  return sql`pg_advisory_xact_lock_shared(${LOCK_SPACE.table}, ${tableId})`;
}

/** Waits for the table's runs and imports, and keeps new ones out until the transaction ends. */
export function lockShape(db: Database, table: { id: number; name: string }, giveUp?: AbortSignal): Promise<void> {
  return withoutQueueing(db, table, sql`select pg_advisory_xact_lock(${LOCK_SPACE.table}, ${table.id})`, giveUp);
}

/** Refuses while a run of the table may build on its present recordsets, and keeps one out until the transaction ends. */
export async function holdBetweenRuns(db: Database, table: { id: number; name: string }): Promise<void> {
  const { held } = await db.row<{ held: boolean }>(
    sql`select pg_try_advisory_xact_lock_shared(${LOCK_SPACE.turn}, ${table.id}) as held`,
  );
  if (!held) throw new TableBusyError(`${table.name} is being run. Try again when that has ended.`);
}

/** Everything that comes after a waiting exclusive lock waits too, so ask for it in short attempts. */
export async function withoutQueueing(
  db: Database,
  table: { name: string },
  statement: Sql,
  giveUp?: AbortSignal,
): Promise<void> {
  const deadline = Date.now() + PATIENCE_MS;
  while (!(await ifFree(db, (attempt) => attempt.execute(statement)))) {
    if (giveUp?.aborted || Date.now() > deadline) {
      throw new TableBusyError(
        `${table.name} is in use by a run, an import or a download. Try again when that has ended.`,
      );
    }
    await sleep(ATTEMPT_MS);
  }
}

/** Does the work and says so, unless it has to wait for a lock: then none of it is done. */
export async function ifFree(
  db: Database,
  work: (attempt: Database) => Promise<unknown>,
  milliseconds = ATTEMPT_MS,
): Promise<boolean> {
  try {
    await db.savepoint(async (attempt) => {
      await attempt.execute(sql`set local lock_timeout = ${milliseconds}`);
      await work(attempt);
      await attempt.execute(sql`set local lock_timeout to default`);
    });
    return true;
  } catch (error) {
    if (sqlState(error) !== LOCK_NOT_AVAILABLE) throw error;
    return false;
  }
}
