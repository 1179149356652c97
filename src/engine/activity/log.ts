import type { Database } from '../../platform/database/database.js';
import { sql } from '../../platform/sql.js';
import type { LogLevel } from './log-entry.entity.js';
import { printable } from './printable.js';

/** For what happens after an activity has ended. If the console has forgotten it, nothing is written. */
export async function addToLog(
  db: Database,
  activityId: number | null,
  level: LogLevel,
  message: string,
): Promise<void> {
  await db.execute(sql`
    insert into millrace.log_entry (activity_id, level, message, time)
    select id, ${level}, ${printable(message)}, clock_timestamp() from millrace.activity where id = ${activityId}`);
}
