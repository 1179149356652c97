import type { ActivityKind, ActivityStatus } from '../engine/activity/activity.entity.js';
import { isCancellable } from '../engine/activity/cancel.js';
import type { StepStatus } from '../engine/activity/step.entity.js';
import type { Model } from '../engine/model.js';
import type { Recordset } from '../engine/recordsets/recordset.entity.js';
import type { RunRequest } from '../engine/runs/request.js';
import { problemLinks } from '../records/problem-links.js';
import { recordsetView } from '../records/recordset-view.js';
import type { ActivityHeading, ActivityReport } from './activities.service.js';

const KINDS: Record<ActivityKind, { label: string; icon: string }> = {
  run: { label: 'Run', icon: 'play' },
  import: { label: 'Import', icon: 'upload' },
  publish: { label: 'Publish', icon: 'database' },
  rollback: { label: 'Rollback', icon: 'undo-2' },
  restore: { label: 'Restore', icon: 'redo-2' },
  copy: { label: 'Copy', icon: 'copy' },
  prune: { label: 'Retention', icon: 'trash-2' },
  export: { label: 'Export', icon: 'send' },
  taskPlan: { label: 'Task Plan', icon: 'calendar-clock' },
  mail: { label: 'Mail', icon: 'mail' },
};

const BADGES: Record<ActivityStatus | StepStatus | 'cancelling', { label: string; tone?: string; busy?: true }> = {
  queued: { label: 'Queued' },
  waiting: { label: 'Waiting' },
  running: { label: 'Running', tone: 'info', busy: true },
  cancelling: { label: 'Cancelling', tone: 'warning', busy: true },
  complete: { label: 'Complete', tone: 'success' },
  skipped: { label: 'Up to date' },
  failed: { label: 'Failed', tone: 'error' },
  cancelled: { label: 'Cancelled', tone: 'warning' },
  notRun: { label: 'Not run' },
};

export function activityView(activity: ActivityHeading): object {
  const { kind, status, startedAt, finishedAt, progress, cancelAsked } = activity;
  return {
    ...activity,
    sort: KINDS[kind],
    badge: BADGES[cancelAsked && !finishedAt ? 'cancelling' : status],
    unfinished: finishedAt === null,
    percent: Math.floor(progress * 100),
    milliseconds: startedAt && Math.max(0, (finishedAt?.getTime() ?? Date.now()) - startedAt.getTime()),
  };
}

/** `model` says which of the tables that it names are still there to link to. */
export function reportView({ activity, steps, log, recordsets, recordsetCount }: ActivityReport, model: Model): object {
  const { failure, tableId } = activity;
  return {
    activity: activityView(activity),
    cancellable: isCancellable(activity) && !activity.cancelAsked,
    table: tableId !== null && model.tables.get(tableId),
    failure: failure && { message: failure.message, problems: problemLinks(failure) },
    steps: steps.map((step) => ({ ...step, badge: BADGES[step.status], exists: model.tables.has(step.tableId) })),
    statements: steps.filter(({ statement }) => statement !== null),
    log,
    again: activity.kind === 'run' && formOf(activity.request as RunRequest),
    canRollBack:
      activity.finishedAt !== null && isWrite(activity.kind) && recordsets.some(({ status }) => status === 'complete'),
    recordsets: recordsets.toReversed().map((recordset) => madeView(recordset, model)),
    hasMatches: recordsets.some(({ pipeCounts }) => pipeCounts.some(({ matches }) => matches)),
    unlisted: recordsetCount - recordsets.length,
  };
}

function isWrite(kind: ActivityKind): boolean {
  return kind === 'run' || kind === 'import';
}

/** What the run's form posted. */
function formOf({ force, from = '' }: RunRequest): object {
  return { force: force ? 'on' : '', from };
}

function madeView(recordset: Recordset, model: Model): object {
  const { id, tableId, fromDate, toDate, pipeCounts, completion } = recordset;
  const table = model.tables.get(tableId);
  const pipes = pipeCounts.map((count) => ({
    ...count,
    address:
      table &&
      completion !== null &&
      count.unmatched?.length &&
      `/tables/${tableId}/recordsets/${id}/unmatched/${count.pipeId}`,
  }));
  return { ...recordsetView(recordset), tableName: table?.name, isPeriod: fromDate < toDate, pipes };
}
