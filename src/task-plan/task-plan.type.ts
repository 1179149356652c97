import { JsonContains } from 'typeorm';
import { activityView } from '../console/activity-heading.js';
import { Activity } from '../engine/activity/activity.entity.js';
import { senderProblem } from '../mail/sender.js';
import type { ObjectType } from '../model/object-type.js';
import { counted } from '../platform/wording.js';
import { isAsInstalled } from './nightly.js';
import { stateOf } from './plan-state.js';
import { planProblems } from './problems.js';
import { inWords, nextTimes } from './schedule.js';
import { notificationScope } from './notification-scope.js';
import { TASK_PLAN } from './task-plan.declaration.js';
import { TaskPlanEntity, type TaskPlan } from './task-plan.entity.js';
import { reschedule } from './timetable.js';

const TIMES_SHOWN = 5;
const RUNS_SHOWN = 5;

export const TASK_PLAN_TYPE: ObjectType<TaskPlan> = {
  declaration: TASK_PLAN,
  entity: TaskPlanEntity,
  collection: 'taskPlans',
  problems: planProblems,
  scope: notificationScope,
  isAsInstalled,
  summary: (_model, { schedule, tasks }) => (schedule ? inWords(schedule) : counted(tasks.length, 'task')),
  async tabData({ db }, model, plan): Promise<object> {
    const { id, enabled, schedule, notifications, mailAccountId } = plan;
    const { timeZone } = model.system;
    const runs = await db.manager.find(Activity, {
      where: { kind: 'taskPlan', request: JsonContains({ planId: id }) },
      order: { id: 'DESC' },
      take: RUNS_SHOWN,
    });
    return {
      plan,
      timeZone,
      state: await stateOf(db, id),
      nextTimes: enabled && schedule ? nextTimes(schedule, timeZone, new Date(), TIMES_SHOWN) : [],
      runs: runs.map(activityView),
      mailProblem: notifications.length > 0 && senderProblem(model, mailAccountId),
    };
  },
  /** So that a time which passes before any worker has seen the schedule is caught up too. */
  async saved({ db }, { after }): Promise<void> {
    if (after) await reschedule(db, after.id);
  },
};
