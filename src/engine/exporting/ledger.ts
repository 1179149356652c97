import type { Database } from '../../platform/database/database.js';
import { sql, type Sql } from '../../platform/sql.js';
import { printable } from '../activity/printable.js';

/**
 * `due`: the activity named is to send it, or is sending it. `held`: that run ended first, and the exporter's next will
 * send it. `dropped`: it will not be sent. `merged`: another export has sent the same data.
 */
export type ExportStatus = 'due' | 'held' | 'sent' | 'failed' | 'dropped' | 'merged';

/** A row of `millrace.export`: one sending of an exporter's records, from when it is owed. */
export interface Export {
  readonly id: number;
  readonly exporterId: number;
  readonly status: ExportStatus;
  /** The activity that made it due. */
  readonly causedBy: number;
  /** The activity that last took it on. */
  readonly activityId: number;
  /** The recordset that made it due, and the family that this began, if any. */
  readonly recordsetId: number | null;
  readonly parentId: number | null;
  /** A person asked for it, so it goes even if the same data has gone before. */
  readonly isAsked: boolean;
  readonly records: number | null;
  /** What was done, or why not. */
  readonly outcome: string | null;
  readonly changedAt: Date;
}

export const EXPORT_COLUMNS = sql`id, exporter_id as "exporterId", status, caused_by as "causedBy",
  activity_id as "activityId", recordset_id as "recordsetId", parent_id as "parentId", is_asked as "isAsked",
  records::float8, outcome, changed_at as "changedAt"`;

export const OUTSTANDING = sql`status in ('due', 'held', 'failed')`;

/** Oldest first. */
export function exportsWhere(db: Database, condition: Sql): Promise<Export[]> {
  return db.rows<Export>(sql`select ${EXPORT_COLUMNS} from millrace.export where ${condition} order by id`);
}

/** Only a failed export keeps its receipts, for its next attempt. */
export async function settle(
  db: Database,
  id: number,
  status: Exclude<ExportStatus, 'due' | 'held'>,
  outcome: string | null,
  records: number | null = null,
): Promise<void> {
  await db.execute(sql`
    with forgotten as (delete from millrace.export_receipt where export_id = ${id} and ${status !== 'failed'})
    update millrace.export set status = ${status}, outcome = ${outcome && printable(outcome)}, records = ${records},
      changed_at = clock_timestamp()
    where id = ${id}`);
}

/** For a run that has failed: what it did not reach is not sent behind its back. */
export async function holdExports(db: Database, activityId: number): Promise<void> {
  await db.execute(sql`
    update millrace.export set status = 'held', changed_at = clock_timestamp() where activity_id = ${activityId} and status = 'due'`);
}
