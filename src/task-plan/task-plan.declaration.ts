import { PLAN_PERMISSIONS } from '../permissions/sections.js';
import {
  AUDIT_SUMMARY,
  DESCRIPTION,
  ERRORS,
  flag,
  IN_APPLICATION,
  nameField,
  USED_BY,
} from '../property-tab/common.js';
import type { Declaration } from '../property-tab/declaration.js';
import { rootKind } from '../property-tab/kinds/references.js';
import { notificationsKind } from './notifications-kind.js';
import { scheduleKind } from './schedule-kind.js';
import { tasksKind } from './tasks-kind.js';

export const TASK_PLAN: Declaration = {
  name: 'task-plan',
  label: 'Task Plan',
  icon: 'calendar-clock',
  toolbar: 'task-plan/toolbar',
  sections: [
    IN_APPLICATION,
    {
      title: 'Basic Settings',
      fields: [
        nameField('The console lists its runs under this name.'),
        flag('enabled', 'Enabled', 'A disabled plan does not run, by hand or on its schedule.', { default: true }),
        flag(
          'suspendOnFailure',
          'Suspend on Failure',
          'After a Mandatory task fails, the plan does not run again until someone clears Suspended.',
        ),
        DESCRIPTION,
      ],
    },
    {
      title: 'Tasks',
      fields: [
        {
          property: 'tasks',
          label: 'Tasks',
          help: 'They run in order. A Mandatory task that fails stops the plan.',
          kind: tasksKind,
          default: [],
          redraws: true,
        },
      ],
    },
    {
      title: 'Schedule',
      fields: [
        {
          property: 'schedule',
          label: 'Schedule',
          help: 'Each box takes * (every), 1,15 or MON-FRI or */10. L is the last day, and 15W the weekday nearest the 15th.',
          kind: scheduleKind,
          default: null,
          redraws: true,
          uncopied: true,
        },
      ],
    },
    {
      title: 'Notifications',
      fields: [
        {
          property: 'notifications',
          label: 'Notification Rules',
          key: 'notifications',
          help: 'Each is tried when the plan ends. Left blank, Subject and Body say how it ended, and name each error.',
          kind: notificationsKind,
          default: [],
        },
        {
          property: 'mailAccountId',
          label: 'Mail Account',
          help: 'The account that sends the notifications.',
          kind: rootKind('mail-account', 'The default one'),
          default: null,
        },
      ],
    },
    { title: 'Recent Runs', partial: 'task-plan/runs' },
    ERRORS,
    USED_BY,
    PLAN_PERMISSIONS,
    AUDIT_SUMMARY,
  ],
};
