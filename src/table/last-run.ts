import type { Database } from '../platform/database/database.js';
import { sql } from '../platform/sql.js';

export interface LastRun {
  readonly toDate: Date;
  readonly actorName: string;
}

export async function lastRunOf(db: Database, tableId: number): Promise<LastRun | undefined> {
  const [newest] = await db.rows<LastRun>(sql`
    select to_date as "toDate", actor_name as "actorName" from millrace.recordset
    where table_id = ${tableId} and status = 'complete' and kind = 'run'
    order by to_date desc, id desc limit 1`);
  return newest;
}
