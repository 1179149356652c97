import type { Database } from '../../platform/database/database.js';
import { sql } from '../../platform/sql.js';
import { isComputed, type Table } from '../model.js';

/** Why a computed table's records may not be what its inputs would now give. */
export interface RunWarnings {
  /** The last run that reached the table, if the table failed in it. */
  readonly failedRunId?: number | null;
  /** Why its latest recordset no longer follows from its inputs. */
  readonly outOfDate?: string | null;
}

export async function runWarnings(db: Database, table: Table): Promise<RunWarnings> {
  if (!isComputed(table)) return {};
  return db.row<Required<RunWarnings>>(sql`
    select (select case status when 'failed' then activity_id end from millrace.step
        where table_id = ${table.id} and status in ('complete', 'skipped', 'failed') order by activity_id desc limit 1) as "failedRunId",
      (select out_of_date from millrace.recordset
        where table_id = ${table.id} and status = 'complete' and ordered_at is not null order by ordered_at desc limit 1) as "outOfDate"`);
}
