import { LOCK_SPACE } from '../../platform/database/locks.js';
import { sql, type Sql } from '../../platform/sql.js';

/**
 * Each of an activity's transactions holds this. Its process may have lost only the connection that shows it to be alive,
 * and nobody may call the activity failed while one of them could still commit.
 */
export function stillWritingSql(activityId: number): Sql {
  return sql`pg_advisory_xact_lock_shared(${LOCK_SPACE.activity}, ${-activityId})`;
}

/** For a row of activities. If it is true, it stays so until the transaction ends. */
export const IS_ABANDONED = sql`case when status = 'running' then
  pg_try_advisory_xact_lock(${LOCK_SPACE.activity}, id) and pg_try_advisory_xact_lock(${LOCK_SPACE.activity}, -id) end`;
