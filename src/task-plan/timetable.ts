import type { Database } from '../platform/database/database.js';
import { sql } from '../platform/sql.js';
import { lockState } from './plan-state.js';
import { nextTimes } from './schedule.js';

const PLANS = sql`millrace.task_plan plan cross join millrace.system system`;
const TIMETABLE = sql`case when plan.enabled then system.time_zone || ' ' || plan.schedule end`;

/** The plans whose time has come, or whose schedule or time zone has changed. */
export async function plansToReview(db: Database): Promise<number[]> {
  const plans = await db.rows<{ id: number }>(sql`
    select plan.id from ${PLANS} left join millrace.task_plan_state state on state.id = plan.id
    where due_at <= now() or timetable is distinct from ${TIMETABLE} order by due_at, plan.id`);
  return plans.map(({ id }) => id);
}

/**
 * Says whether the plan must start now, and if so sets its next time from the present: however many times were missed,
 * they make one run. A time that comes during a run waits for its end. Call it in the transaction that starts the plan.
 */
export async function takeDueTime(db: Database, planId: number): Promise<boolean> {
  const state = await reschedule(db, planId);
  if (!state?.dueAt || state.dueAt > state.now || state.isOpen) return false;
  await setNextTime(db, planId, await timetableOf(db, planId), state.now);
  return state.suspendedAt === null;
}

/** Works the next time out afresh if the schedule or the time zone has changed. */
export async function reschedule(db: Database, planId: number): ReturnType<typeof lockState> {
  const state = await lockState(db, planId);
  if (!state) return undefined;
  const current = await timetableOf(db, planId);
  if (current.timetable === state.timetable) return state;
  return { ...state, dueAt: await setNextTime(db, planId, current, state.now) };
}

interface Timetable {
  readonly timetable: string | null;
  readonly schedule: string;
  readonly zone: string;
}

function timetableOf(db: Database, planId: number): Promise<Timetable> {
  return db.row<Timetable>(
    sql`select ${TIMETABLE} as timetable, schedule, time_zone as zone from ${PLANS} where plan.id = ${planId}`,
  );
}

async function setNextTime(db: Database, planId: number, current: Timetable, after: Date): Promise<Date | null> {
  const [dueAt = null] = current.timetable === null ? [] : nextTimes(current.schedule, current.zone, after, 1);
  await db.execute(sql`
    update millrace.task_plan_state set timetable = ${current.timetable}, due_at = ${dueAt?.toISOString() ?? null}
    where id = ${planId}`);
  return dueAt;
}
