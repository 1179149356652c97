import { isDeepStrictEqual } from 'node:util';
import type { TaskPlan } from './task-plan.entity.js';

/** The plan of a new installation, as its migration makes it. */
const NIGHTLY: TaskPlan = {
  id: 1_999_999_999,
  revision: 0,
  name: 'Nightly Housekeeping',
  description: 'Applies retention, and removes what has outlived the limits in the System Configuration.',
  applicationId: null,
  viewedBy: 'all',
  changedBy: 'all',
  enabled: true,
  suspendOnFailure: false,
  tasks: [
    { type: 'tableDataDelete', tableIds: [], mandatory: false },
    { type: 'system', tableIds: [], mandatory: true },
  ],
  schedule: '0 3 * * *',
  notifications: [],
  mailAccountId: null,
};

export function isAsInstalled(plan: TaskPlan): boolean {
  return isDeepStrictEqual({ ...plan, revision: 0 }, NIGHTLY);
}
