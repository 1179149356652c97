import type { PoolClient } from 'pg';
import type { Database } from '../database/database.js';
import { LOCK_SPACE } from '../database/locks.js';
import { JOBS_SCHEMA } from '../database/schemas.js';
import { identifier, sql, type Sql } from '../sql.js';

/** A job's id is a bigint, and half a lock's key is not. */
const lockOf = (id: Sql): Sql => sql`${LOCK_SPACE.job}, (${id} % 2147483647)::integer`;

/** Holds a lock on `line` meanwhile, which shows that the job is being done. */
export async function whileInHand(line: PoolClient, jobId: string, work: () => Promise<void>): Promise<void> {
  const lock = lockOf(sql`${jobId}::bigint`);
  await line.query(sql`select pg_advisory_lock_shared(${lock})`.text);
  try {
    await work();
  } finally {
    await line.query(sql`select pg_advisory_unlock_shared(${lock})`.text);
  }
}

/**
 * Frees the jobs that a worker took and is not doing, because it died or lost the database. The queue itself would wait
 * four hours, and has no public way to free one job. A job that is done twice does nothing the second time.
 */
export function freeAbandonedJobs(db: Database): Promise<number> {
  return db.execute(sql`
    update ${identifier(JOBS_SCHEMA, '_private_jobs')} set locked_at = null, locked_by = null
    where case when locked_at < now() - interval '2 seconds' then pg_try_advisory_xact_lock(${lockOf(sql`id`)}) end`);
}
