import type { Database } from '../database/database.js';
import { JOBS_SCHEMA } from '../database/schemas.js';
import { identifier, sql } from '../sql.js';

/** An `analysis` is an activity that may have to wait for other runs. */
export type JobName = 'analysis' | 'activity' | 'indexSegment';

export interface JobPayload {
  readonly id: number;
}

/** Someone is waiting for an activity, so it goes before housekeeping. */
const PRIORITY: Record<JobName, number> = { analysis: 0, activity: 0, indexSegment: 1 };

/** The job exists only if the caller's transaction commits. */
export async function enqueue(db: Database, name: JobName, payload: JobPayload): Promise<void> {
  await db.execute(
    sql`select ${identifier(JOBS_SCHEMA, 'add_job')}(${name}, ${JSON.stringify(payload)}::json, priority => ${PRIORITY[name]})`,
  );
}
