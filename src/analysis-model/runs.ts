import { Activity } from '../engine/activity/activity.entity.js';
import type { StepStatus } from '../engine/activity/step.entity.js';
import { idArray } from '../engine/storage/segment.js';
import type { Database } from '../platform/database/database.js';
import { sql } from '../platform/sql.js';

export interface Runs {
  /** The newest unfinished run that touches the tables, or else the one that was being watched. */
  readonly run: Activity | null;
  /** By table: its part in an unfinished run, or in the watched one. */
  readonly steps: ReadonlyMap<number, StepStatus>;
  /** By table: the last run that reached it, where it failed there. */
  readonly failures: ReadonlyMap<number, number>;
}

export async function runsThrough(
  db: Database,
  tableIds: readonly number[],
  watchedId: number | undefined,
): Promise<Runs> {
  const ids = idArray(tableIds);
  const going = await db.rows<{ id: number }>(sql`
    select id from millrace.activity a where finished_at is null and kind = 'run' and (table_id = any (${ids})
      or exists (select from millrace.step where activity_id = a.id and table_id = any (${ids}))) order by id`);
  const goingIds = going.map(({ id }) => id);
  const shownId = goingIds.includes(watchedId ?? 0) ? watchedId : (goingIds.at(-1) ?? watchedId);
  const run = shownId === undefined ? null : await db.manager.findOneBy(Activity, { id: shownId });
  const steps = await db.rows<{ tableId: number; status: StepStatus }>(sql`
    select table_id as "tableId", status from millrace.step
    where activity_id = any (${idArray([...goingIds, ...(run ? [run.id] : [])])}) order by status = 'running', activity_id`);
  const failures = await db.rows<{ id: number; runId: number }>(sql`
    select id, activity_id as "runId" from unnest(${ids}) id, lateral (select status, activity_id from millrace.step
      where table_id = id and status in ('complete', 'skipped', 'failed') order by activity_id desc limit 1) last
    where status = 'failed'`);
  return {
    run,
    steps: new Map(steps.map(({ tableId, status }) => [tableId, status])),
    failures: new Map(failures.map(({ id, runId }) => [id, runId])),
  };
}
