import { setTimeout as sleep } from 'node:timers/promises';
import type { Context } from '../../platform/context.js';
import { isDatabaseAway } from '../../platform/database/away.js';
import type { Database } from '../../platform/database/database.js';
import { LOCK_SPACE } from '../../platform/database/locks.js';
import { enqueue } from '../../platform/jobs/enqueue.js';
import { sql } from '../../platform/sql.js';
import { UserError } from '../../platform/user-error.js';
import { dropDiscarded } from '../storage/discard.js';
import { indexSegmentsOf } from '../storage/segment.js';
import { Activity, type ActivityStatus, type Failure } from './activity.entity.js';
import { failureOf, inUsersWords } from './failure.js';
import { printable } from './printable.js';
import { Tracker, type Watcher } from './tracker.js';

const CHECK_IN_MS = 200;

export type Asked = Pick<Activity, 'kind' | 'title' | 'tableId' | 'request'> & { readonly parentId?: number };

export class CancelledError extends UserError {}

export function createActivity({ actor, db }: Context, asked: Asked): Promise<Activity> {
  const activity = db.manager.create(Activity, {
    ...asked,
    status: 'queued',
    actorId: actor.id,
    actorName: actor.name,
  });
  return db.manager.save(activity, { transaction: false });
}

/** Leaves the work to a worker. */
export function queueActivity(context: Context, asked: Asked): Promise<Activity> {
  return context.db.transaction(async (db) => {
    const activity = await createActivity({ ...context, db }, asked);
    await enqueue(db, asked.kind === 'run' || asked.kind === 'taskPlan' ? 'analysis' : 'activity', { id: activity.id });
    return activity;
  });
}

/**
 * Does a queued activity's work and records how it ended. The lock that it holds meanwhile proves that its process is
 * alive. Work that loses a connection cannot know what it has committed, so that is left to `endAbandonedActivities`.
 * `db` is the pool, not a transaction.
 */
export function perform<T>(
  db: Database,
  activityId: number,
  work: (tracker: Tracker) => Promise<T>,
  watcher: Watcher = {},
): Promise<T> {
  return db.connection(async (line) => {
    await line.execute(sql`select pg_advisory_lock(${LOCK_SPACE.activity}, ${activityId})`);
    try {
      const [started] = await line.rows<{ time: Date }>(sql`
        update millrace.activity set status = 'running', started_at = now()
        where id = ${activityId} and status = 'queued' returning started_at as time`);
      if (!started) throw new CancelledError('It was cancelled before it began.');
      return await track(line, new Tracker(db, activityId, started.time, watcher), work);
    } finally {
      await line.execute(sql`select pg_advisory_unlock(${LOCK_SPACE.activity}, ${activityId})`);
      // The command line may have no worker to do this. Under a table's lock it could deadlock with publishing.
      await dropDiscarded(line);
    }
  });
}

/** The end is recorded on the lock's connection: only while the lock is held, and with no wait for another. */
async function track<T>(line: Database, tracker: Tracker, work: (tracker: Tracker) => Promise<T>): Promise<T> {
  const [client, interrupt] = [await line.client(), (): void => tracker.interrupt()];
  client.on('error', interrupt);
  const ended = new AbortController();
  const checkingIn = checkInUntil(tracker, ended.signal);
  const result = await work(tracker)
    .finally(async () => {
      client.off('error', interrupt);
      ended.abort();
      await checkingIn;
      // Only the statement of a step that was cut short is left. It must not hide why the work ended.
      await tracker.steps.save().catch(() => undefined);
    })
    .catch(async (thrown: unknown) => {
      const cancelled = tracker.signal.aborted;
      const error = cancelled ? new CancelledError('Cancelled. Nothing unfinished was kept.') : inUsersWords(thrown);
      const failure = { ...failureOf(error), table: tracker.failedTable };
      if (!isDatabaseAway(error))
        await finishEarly(line, tracker.activityId, cancelled ? 'cancelled' : 'failed', failure);
      throw error;
    });
  await finish(line, tracker.activityId, 'complete', null);
  return result;
}

async function checkInUntil(tracker: Tracker, ended: AbortSignal): Promise<void> {
  while (await sleep(CHECK_IN_MS, true, { signal: ended }).catch(() => false)) {
    // A missed check-in only delays the progress bar. If the database is gone, the work itself says so.
    await tracker.checkIn().catch(() => undefined);
  }
}

/** An import that has committed is complete, whatever came afterwards. Called failed, it would be loaded a second time. */
export async function finishEarly(
  db: Database,
  activityId: number,
  status: ActivityStatus,
  failure: Failure,
): Promise<void> {
  const loaded = await db.execute(sql`
    select from millrace.activity join millrace.recordset on activity_id = activity.id
    where activity.id = ${activityId} and activity.kind = 'import'`);
  await (loaded > 0 ? finish(db, activityId, 'complete', null) : finish(db, activityId, status, failure));
}

export async function finish(
  db: Database,
  activityId: number,
  status: ActivityStatus,
  failure: Failure | null,
): Promise<void> {
  const logged =
    status === 'failed' && failure
      ? sql`insert into millrace.log_entry (activity_id, level, message, table_name, stands_for)
          values (${activityId}, 'error', ${printable(failure.message)}, ${failure.table ?? null},
            ${failure.isLogged ? '{}' : null})`
      : sql`select`;
  const stored =
    failure &&
    JSON.stringify(failure, (_key, value: unknown) => (typeof value === 'string' ? printable(value) : value));
  await db.transaction(async (ending) => {
    await ending.execute(sql`
    update millrace.activity set status = ${status}, finished_at = clock_timestamp(), failure = ${stored},
      progress = case when ${status === 'complete'} then 1 else progress end
    where id = ${activityId};
    update millrace.step set status = 'notRun' where activity_id = ${activityId} and status in ('waiting', 'running');
    ${logged}`);
    await indexSegmentsOf(ending, activityId);
  });
}
