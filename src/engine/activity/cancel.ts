import { requirePrivilege, type Context } from '../../platform/context.js';
import type { Database } from '../../platform/database/database.js';
import { enqueue } from '../../platform/jobs/enqueue.js';
import { requirePermission } from '../../platform/permissions.js';
import { sql } from '../../platform/sql.js';
import { UserError } from '../../platform/user-error.js';
import type { Activity, ActivityKind } from './activity.entity.js';
import { INTERRUPTED } from './failure.js';
import { IS_ABANDONED } from './liveness.js';
import { finish, finishEarly } from './perform.js';

const CANCELLABLE: readonly ActivityKind[] = ['run', 'import', 'taskPlan', 'mail'];

export function isCancellable({ kind, finishedAt }: Pick<Activity, 'kind' | 'finishedAt'>): boolean {
  return CANCELLABLE.includes(kind) && finishedAt === null;
}

/** A queued activity ends at once; a running one when its process next checks in. */
export async function cancelActivity(context: Context, activity: Activity): Promise<void> {
  requirePrivilege(context, activity.kind === 'import' && activity.actorId === context.actor.id ? 'edit' : 'design');
  const { tableId, actorId, request } = activity;
  if (actorId !== context.actor.id)
    requirePermission(context, 'change', tableId ?? (request as { planId?: number }).planId ?? 0);
  if (!isCancellable(activity)) throw new UserError('It can no longer be cancelled.');
  await context.db.transaction(async (db) => {
    const { status } = await db.row<Pick<Activity, 'status'>>(
      sql`update millrace.activity set cancel_asked = true where id = ${activity.id} returning status`,
    );
    if (status === 'queued')
      await finish(db, activity.id, 'cancelled', { message: 'Cancelled before it began.', details: [] });
  });
}

/** Ends the activities whose process has died, or has lost the database. Publishing is safe to repeat, so it is queued again. */
export async function endAbandonedActivities(db: Database): Promise<void> {
  await db.transaction(async (transaction) => {
    const abandoned = await transaction.rows<Pick<Activity, 'id' | 'kind'>>(sql`
      select id, kind from millrace.activity
      where finished_at is null and ${IS_ABANDONED}
      for no key update`);
    for (const { id, kind } of abandoned) {
      if (kind === 'publish') {
        await transaction.execute(sql`update millrace.activity set status = 'queued' where id = ${id}`);
        await enqueue(transaction, 'activity', { id });
      } else {
        await finishEarly(transaction, id, 'failed', { message: INTERRUPTED, details: [] });
      }
    }
  });
}
