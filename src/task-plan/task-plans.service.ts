import { Injectable } from '@nestjs/common';
import { Activity } from '../engine/activity/activity.entity.js';
import { endAbandonedActivities } from '../engine/activity/cancel.js';
import { createActivity, perform, queueActivity } from '../engine/activity/perform.js';
import type { Watcher } from '../engine/activity/tracker.js';
import { OutboxService } from '../mail/outbox.service.js';
import { ModelService } from '../model/model.service.js';
import { audit } from '../platform/audit/audit.js';
import { inTransaction, requirePrivilege, type Actor, type Context } from '../platform/context.js';
import { isDatabaseAway } from '../platform/database/away.js';
import { Database } from '../platform/database/database.js';
import { requirePermission } from '../platform/permissions.js';
import { sql } from '../platform/sql.js';
import { NotFoundError, UserError } from '../platform/user-error.js';
import { faultLog } from '../platform/web/fault-log.js';
import { Work } from '../worker/work.js';
import { ConclusionService } from './conclusion.service.js';
import { lockState, stateOf } from './plan-state.js';
import type { TaskPlan } from './task-plan.entity.js';
import { TasksService } from './tasks.service.js';
import { plansToReview, takeDueTime } from './timetable.js';

const TICK_SECONDS = 2;

/** A plan does what a Designer has saved, so it has a Designer's rights whoever starts it, and outlives their account. */
const SCHEDULE: Actor = { id: null, name: 'Schedule', privileges: ['view', 'edit', 'design'] };

interface PlanRequest {
  readonly planId: number;
}

@Injectable()
export class TaskPlansService {
  constructor(
    private readonly db: Database,
    private readonly model: ModelService,
    private readonly tasks: TasksService,
    private readonly conclusion: ConclusionService,
    private readonly outbox: OutboxService,
    work: Work,
  ) {
    work.performs('taskPlan', (_context, activity, watcher) => this.perform(activity, watcher));
    work.repeats(TICK_SECONDS, () => this.tick());
  }

  /** Leaves the plan to a worker. */
  queue(context: Context, planId: number): Promise<Activity> {
    requirePrivilege(context, 'design');
    requirePermission(context, 'run', planId);
    return this.open(context, planId, queueActivity);
  }

  /** The Designer who made the action lends the right to start its plan. */
  queueForAction(context: Context, planId: number): Promise<Activity> {
    requirePrivilege(context, 'edit');
    return this.open(context, planId, queueActivity);
  }

  /** Runs the plan and sends its notifications in this process, so it needs no worker. `context.db` is the pool. */
  async run(context: Context, planId: number, watcher: Watcher = {}): Promise<void> {
    requirePrivilege(context, 'design');
    requirePermission(context, 'run', planId);
    const { db } = context;
    try {
      await endAbandonedActivities(db);
      await this.conclusion.conclude(db, planId);
      const latest = (await stateOf(db, planId))?.activityId ?? 0;
      const waiting = await db.manager.findOneBy(Activity, { id: latest, status: 'queued' });
      await this.perform(waiting ?? (await this.open(context, planId, createActivity)), watcher);
    } finally {
      await this.outbox.deliver(watcher);
    }
  }

  clearSuspension(context: Context, planId: number): Promise<void> {
    requirePrivilege(context, 'design');
    requirePermission(context, 'run', planId);
    return inTransaction(context, async (inner) => {
      const { name } = await this.plan(inner, planId);
      if (!(await lockState(inner.db, planId))?.suspendedAt) throw new UserError(`${name} is not suspended.`);
      await inner.db.execute(sql`update millrace.task_plan_state set suspended_at = null where id = ${planId}`);
      const summary = 'Cleared Suspended';
      await audit(inner, {
        kind: 'configuration',
        objectType: 'task-plan',
        objectId: planId,
        objectName: name,
        summary,
      });
    });
  }

  /** Concludes the runs that nobody has, and queues the plans whose time has come. Any number may do it at once. */
  async tick(): Promise<void> {
    const { db } = this;
    // One plan's fault must not hold up the others.
    const survive = (error: unknown): void => {
      if (!isDatabaseAway(error)) faultLog.error(error);
    };
    for (const id of await this.conclusion.plansToConclude(db)) await this.conclusion.conclude(db, id).catch(survive);
    for (const id of await plansToReview(db)) {
      await inTransaction({ actor: SCHEDULE, db }, async (context) => {
        if (await takeDueTime(context.db, id)) await this.open(context, id, queueActivity);
      }).catch(survive);
    }
  }

  private open(context: Context, planId: number, create: typeof createActivity): Promise<Activity> {
    return inTransaction(context, async (inner) => {
      const { db } = inner;
      const { name, enabled } = await this.plan(inner, planId);
      if (!enabled) throw new UserError(`${name} is disabled, so it does not run. Tick Enabled on its tab.`);
      await this.conclusion.conclude(db, planId);
      const state = await lockState(db, planId);
      if (state?.suspendedAt)
        throw new UserError(`${name} has been suspended since it failed. Correct the cause, and clear Suspended.`);
      if (state?.isOpen) throw new UserError(`${name} is already queued or running, and a plan never overlaps itself.`);
      const request: PlanRequest = { planId };
      const activity = await create(inner, { kind: 'taskPlan', title: name, tableId: null, request });
      await db.execute(
        sql`update millrace.task_plan_state set activity_id = ${activity.id}, is_open = true where id = ${planId}`,
      );
      return activity;
    });
  }

  private async perform({ id, request, actorId, actorName }: Activity, watcher: Watcher): Promise<void> {
    const { planId } = request as PlanRequest;
    const context: Context = { actor: { ...SCHEDULE, id: actorId, name: actorName }, db: this.db };
    try {
      await perform(
        this.db,
        id,
        async (tracker) => this.tasks.runAll(context, tracker, (await this.plan(context, planId)).tasks, watcher),
        watcher,
      );
    } finally {
      await this.conclusion.conclude(this.db, planId);
    }
  }

  private async plan(context: Context, planId: number): Promise<TaskPlan> {
    const plan = (await this.model.current(context)).taskPlans.get(planId);
    if (!plan) throw new NotFoundError('There is no such task plan. It may have been deleted.');
    return plan;
  }
}
