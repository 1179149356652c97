import { z } from 'zod';
import { ModelService } from '../../model/model.service.js';
import { RunsService } from '../../run/runs.service.js';
import { stateOf } from '../../task-plan/plan-state.js';
import { TASK_PLAN_TYPE } from '../../task-plan/task-plan.type.js';
import { TaskPlansService } from '../../task-plan/task-plans.service.js';
import { objectNamed } from '../model/find.js';
import { once } from '../once.js';
import { operation, type Call } from '../operation.js';
import { DAY, flag, TIME } from '../schemas.js';
import { QUEUED, queuedReply, WAITING } from './activities.js';

const PLAN_STATE = z
  .object({
    dueAt: TIME.nullable().describe('When its schedule next starts it.'),
    suspendedAt: TIME.nullable(),
    activity: z.int().nullable().describe('Its latest run.'),
  })
  .meta({ id: 'TaskPlanState' });

export const RUNS = [
  operation({
    id: 'runTable',
    method: 'POST',
    path: '/tables/:table/runs',
    needs: 'design',
    summary: 'Run a table, after the tables that feed it',
    query: WAITING,
    body: z.strictObject({
      force: flag('Also runs the upstream tables that are up to date.'),
      from: DAY.optional().describe('Builds its periods again from this date.'),
    }),
    ...QUEUED,
    async perform(call) {
      const [{ table }, { force = false, from }] = [await call.table(), call.body];
      const runs = call.services.get(RunsService);
      const id = await once(
        call,
        async (context) => (await runs.queue(context, { tableId: table.id, force, from })).id,
      );
      return queuedReply(call, id);
    },
  }),
  operation({
    id: 'runTaskPlan',
    method: 'POST',
    path: '/task-plans/:plan/runs',
    needs: 'design',
    summary: 'Run a task plan',
    query: WAITING,
    ...QUEUED,
    async perform(call) {
      const [planId, plans] = [await planIn(call), call.services.get(TaskPlansService)];
      return queuedReply(call, await once(call, async (context) => (await plans.queue(context, planId)).id));
    },
  }),
  operation({
    id: 'getTaskPlanState',
    method: 'GET',
    path: '/task-plans/:plan',
    needs: 'design',
    summary: 'See how a task plan stands',
    reply: PLAN_STATE,
    perform: planState,
  }),
  operation({
    id: 'clearSuspension',
    method: 'DELETE',
    path: '/task-plans/:plan/suspension',
    needs: 'design',
    summary: "Clear a task plan's Suspended",
    reply: PLAN_STATE,
    async perform(call) {
      await call.services.get(TaskPlansService).clearSuspension(call.context, await planIn(call));
      return planState(call);
    },
  }),
];

async function planIn({ services, context, part }: Call): Promise<number> {
  const model = await services.get(ModelService).current(context);
  return objectNamed(model, { actor: context.actor, type: TASK_PLAN_TYPE }, part('plan')).object.id;
}

async function planState(call: Call): Promise<object> {
  const {
    dueAt = null,
    suspendedAt = null,
    activityId = null,
  } = (await stateOf(call.context.db, await planIn(call))) ?? {};
  return { dueAt, suspendedAt, activity: activityId };
}
