import type { Activity } from '../engine/activity/activity.entity.js';
import { BADGES, KINDS } from './labels.js';

export type ActivityHeading = Pick<
  Activity,
  'id' | 'kind' | 'title' | 'status' | 'actorName' | 'askedAt' | 'startedAt' | 'finishedAt' | 'progress' | 'cancelAsked'
>;

export function activityView(activity: ActivityHeading & { readonly isExport?: boolean }): object {
  const { kind, status, startedAt, finishedAt, progress, cancelAsked } = activity;
  return {
    ...activity,
    sort: KINDS[activity.isExport ? 'export' : kind],
    badge: BADGES[cancelAsked && !finishedAt ? 'cancelling' : status],
    unfinished: finishedAt === null,
    // Most small runs are over before a slower first look.
    pollEvery: Math.abs(Date.now() - activity.askedAt.getTime()) < 1000 ? '100ms' : '400ms',
    percent: Math.floor(progress * 100),
    milliseconds: startedAt && Math.max(0, (finishedAt?.getTime() ?? Date.now()) - startedAt.getTime()),
  };
}
