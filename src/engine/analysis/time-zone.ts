import type { Database } from '../../platform/database/database.js';
import { sql, type Sql } from '../../platform/sql.js';
import type { ValueType } from '../../platform/value-type.js';

/**
 * Does `work` in a transaction that counts days in this time zone. An enclosing transaction gets its own back, since
 * stored moments are compared and stamped as text. A statement of `work` that may fail must have a savepoint.
 */
export function inTimeZone<T>(db: Database, timeZone: string, work: (db: Database) => Promise<T>): Promise<T> {
  return db.transaction(async (transaction) => {
    const { before } = await transaction.row<{ before: string }>(sql`
      select before, set_config('TimeZone', ${timeZone}, true) from (select current_setting('TimeZone') as before offset 0) old`);
    if (before === timeZone) return work(transaction);
    const restore = (): Promise<number> => transaction.execute(sql`select set_config('TimeZone', ${before}, true)`);
    const result = await work(transaction).catch(async (error: unknown) => {
      // A transaction that has failed takes no more statements, and needs none.
      await restore().catch(() => undefined);
      throw error;
    });
    await restore();
    return result;
  });
}

/** For a select list: a Datetime is written in UTC, though the statement runs in this time zone. */
export function asStored(value: Sql, { type }: ValueType, timeZone: string): Sql {
  return type !== 'datetime' || timeZone === 'UTC' ? value : sql`((${value} at time zone 'UTC')::text || '+00')`;
}
