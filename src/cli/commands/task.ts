import { byName } from '../../model/definitions.js';
import { ModelService } from '../../model/model.service.js';
import { findNamed, suggestion } from '../../platform/names.js';
import { NotFoundError } from '../../platform/user-error.js';
import { stateOf } from '../../task-plan/plan-state.js';
import { inWords, nextTimes } from '../../task-plan/schedule.js';
import { TaskPlansService } from '../../task-plan/task-plans.service.js';
import { withApplication, type Application } from '../application.js';
import { inColumns } from '../columns.js';
import { print, say, terminalWatcher } from '../terminal.js';

export function task(name: string | undefined, { clear }: { clear?: boolean }): Promise<void> {
  return withApplication(async (application) => {
    const { services, context } = application;
    if (name === undefined) return list(application);
    const plans = byName((await services.get(ModelService).current(context)).taskPlans);
    const plan = findNamed(plans, name.trim());
    const names = plans.map((each) => each.name);
    if (!plan) throw new NotFoundError(`There is no task plan "${name}".${suggestion(name, names)}`);
    if (clear) await services.get(TaskPlansService).clearSuspension(context, plan.id);
    else await services.get(TaskPlansService).run(context, plan.id, terminalWatcher());
    say(`${plan.name} is ${clear ? 'no longer suspended' : 'complete'}.`);
  });
}

async function list({ services, context }: Application): Promise<void> {
  const { taskPlans, system } = await services.get(ModelService).current(context);
  const rows: string[][] = [];
  for (const { id, name, enabled, schedule } of byName(taskPlans)) {
    const state = await stateOf(context.db, id);
    const status = !enabled ? 'disabled' : state?.suspendedAt ? 'suspended' : state?.isOpen ? 'running' : 'ready';
    const [next] =
      schedule && enabled && !state?.suspendedAt ? nextTimes(schedule, system.timeZone, new Date(), 1) : [];
    rows.push([name, status, next?.toISOString() ?? '', schedule ? inWords(schedule) : '']);
  }
  print(inColumns(['plan', 'status', 'next', 'schedule'], rows));
}
