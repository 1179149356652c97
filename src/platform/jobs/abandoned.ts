import type { Database } from '../database/database.js';
import { JOBS_SCHEMA } from '../database/schemas.js';
import { identifier, sql } from '../sql.js';

/**
 * Frees the jobs that a worker took and is not doing, because it died or lost the database. The queue itself would wait
 * four hours, and has no public way to free one job. A job that is done twice does nothing the second time.
 */
export function freeAbandonedJobs(db: Database): Promise<number> {
  return db.execute(sql`
    update ${identifier(JOBS_SCHEMA, '_private_jobs')} job set locked_at = null, locked_by = null
    from ${identifier(JOBS_SCHEMA, '_private_tasks')} task
    where task.id = task_id and locked_at < now() - interval '20 seconds' and case task.identifier
      when 'activity' then not exists (
        select from millrace.activity where id = (payload ->> 'id')::integer and status = 'running')
      else not exists (select from pg_stat_progress_create_index where datname = current_database()) end`);
}
