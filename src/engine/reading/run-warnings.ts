import type { Database } from '../../platform/database/database.js';
import { sql } from '../../platform/sql.js';
import { isComputed, type Model, type Table } from '../model.js';
import { findStale } from '../runs/staleness.js';

/** Why a computed table's records may not be what its inputs would now give. */
export interface RunWarnings {
  /** The last run that reached the table, if the table failed in it. */
  readonly failedRunId?: number | null;
  /** Why its latest recordset no longer follows from its inputs. */
  readonly outOfDate?: string | null;
}

/** It names no table, since the reader may not be allowed to see those that feed this one. */
const CHANGED = 'What it is built from has changed since it ran.';

export async function runWarnings(
  db: Database,
  model: Model<Table & { revision: number }>,
  table: Table,
): Promise<RunWarnings> {
  if (!isComputed(table)) return {};
  const warnings = await db.row<Required<RunWarnings>>(sql`
    select (select case status when 'failed' then activity_id end from millrace.step
        where table_id = ${table.id} and status in ('complete', 'skipped', 'failed') order by activity_id desc limit 1) as "failedRunId",
      (select out_of_date from millrace.recordset
        where table_id = ${table.id} and status = 'complete' and ordered_at is not null order by ordered_at desc limit 1) as "outOfDate"`);
  if (warnings.outOfDate || table.period !== 'transactional') return warnings;
  const stale = (await findStale(db, model, [table])).get(table.id);
  return { ...warnings, outOfDate: stale?.hasRun ? CHANGED : null };
}
