import { Injectable } from '@nestjs/common';
import { Activity } from '../engine/activity/activity.entity.js';
import { addToLog } from '../engine/activity/log.js';
import { finish } from '../engine/activity/perform.js';
import { Evaluator } from '../engine/analysis/evaluator.js';
import { OutboxService } from '../mail/outbox.service.js';
import { ModelService } from '../model/model.service.js';
import { viewersOf } from '../permissions/restrictions.js';
import type { Context } from '../platform/context.js';
import type { Database } from '../platform/database/database.js';
import { sql } from '../platform/sql.js';
import { RULE_SECONDS, wordingOf } from './notification.js';
import { notificationScope } from './notification-scope.js';
import { outcomeVariables } from './outcome.js';
import { lockState } from './plan-state.js';

/** What follows a plan's run, however it ended. Any process can do it, so it is done even if the run's own has died. */
@Injectable()
export class ConclusionService {
  constructor(
    private readonly model: ModelService,
    private readonly outbox: OutboxService,
  ) {}

  async plansToConclude(db: Database): Promise<number[]> {
    const plans = await db.rows<{ id: number }>(sql`
      select state.id from millrace.task_plan_state state join millrace.activity on activity.id = activity_id
      where is_open and finished_at is not null`);
    return plans.map(({ id }) => id);
  }

  /** Suspends the plan and posts its notifications, once, if its latest run has ended. */
  conclude(pool: Database, planId: number): Promise<void> {
    return pool.transaction(async (db) => {
      const state = await lockState(db, planId);
      if (!state?.isOpen || state.activityId === null) return;
      const activity = await db.manager.findOneByOrFail(Activity, { id: state.activityId });
      if (activity.finishedAt === null) return;
      await db.execute(sql`update millrace.task_plan_state set is_open = false where id = ${planId}`);
      if (activity.status === 'cancelled' && activity.startedAt === null) return;
      const actor = { id: activity.actorId, name: activity.actorName, privileges: [] };
      await this.wrapUp({ actor, db }, planId, activity);
    });
  }

  private async wrapUp(context: Context, planId: number, { id, status }: Activity): Promise<void> {
    const { db } = context;
    const model = await this.model.source(db);
    const plan = model.taskPlans.get(planId);
    if (!plan) return;
    for (const unbegun of await db.manager.findBy(Activity, { parentId: id, kind: 'run', status: 'queued' }))
      await finish(db, unbegun.id, 'cancelled', { message: 'Its task plan ended before it began.', details: [] });
    if (status === 'cancelled') await addToLog(db, id, 'error', 'The plan was stopped before it had finished.');
    const suspended = status === 'failed' && plan.suspendOnFailure;
    if (suspended) {
      await db.execute(sql`update millrace.task_plan_state set suspended_at = now() where id = ${planId}`);
      await addToLog(db, id, 'info', `${plan.name} is suspended, and will not run until someone clears that.`);
    }
    if (plan.notifications.length === 0) return;
    const values = await outcomeVariables(db, [id], {
      taskPlan: plan.name,
      suspended,
      readers: viewersOf(model, plan.id),
    });
    const evaluator = new Evaluator(context, model, notificationScope(model), values);
    const link = model.system.systemUrl ? `${model.system.systemUrl}/console/${id}` : '';
    await db.execute(sql`set local statement_timeout = ${RULE_SECONDS * 1000}`);
    for (const [index, rule] of plan.notifications.entries()) {
      const wording = await wordingOf(evaluator, rule, link);
      if (!wording) continue;
      const { subject, text, problems } = wording;
      for (const problem of problems)
        await addToLog(db, id, 'warning', `Notification rule ${index + 1} failed. ${problem}`);
      await this.outbox.post(db, id, { accountId: plan.mailAccountId, to: [rule.recipients], subject, text });
    }
    await db.execute(sql`set local statement_timeout to default`);
  }
}
