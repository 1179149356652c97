import type { Database } from '../platform/database/database.js';
import { sql } from '../platform/sql.js';

/** What has happened to a plan. It is no part of the model. */
export interface PlanState {
  /** The time zone and the schedule from which `dueAt` was worked out. Null while the plan does not run by itself. */
  readonly timetable: string | null;
  readonly dueAt: Date | null;
  readonly suspendedAt: Date | null;
  /** Its latest run, until the console forgets that. */
  readonly activityId: number | null;
  /** That run is queued or running, or it has ended and has yet to suspend the plan and send its notifications. */
  readonly isOpen: boolean;
  /** By the database's clock, which all workers share. */
  readonly now: Date;
}

const COLUMNS = sql`timetable, due_at as "dueAt", suspended_at as "suspendedAt", activity_id as "activityId",
  is_open and activity_id is not null as "isOpen", clock_timestamp() as now`;

export async function stateOf(db: Database, planId: number): Promise<PlanState | undefined> {
  return (await db.rows<PlanState>(sql`select ${COLUMNS} from millrace.task_plan_state where id = ${planId}`))[0];
}

/** Whatever starts, ends or reschedules a plan does it under this lock. Undefined if the plan has been deleted. */
export async function lockState(db: Database, planId: number): Promise<PlanState | undefined> {
  await db.execute(sql`
    insert into millrace.task_plan_state (id) select id from millrace.task_plan where id = ${planId}
    on conflict do nothing`);
  const [state] = await db.rows<PlanState>(
    sql`select ${COLUMNS} from millrace.task_plan_state where id = ${planId} for no key update`,
  );
  return state;
}
