import type { ActivityKind } from '../engine/activity/activity.entity.js';
import { isCancellable } from '../engine/activity/cancel.js';
import type { Model } from '../engine/model.js';
import type { Recordset } from '../engine/recordsets/recordset.entity.js';
import type { RunRequest } from '../engine/runs/request.js';
import { sizeInWords } from '../platform/files/receive-file.js';
import { problemLinks } from '../records/problem-links.js';
import { recordsetView } from '../records/recordset-view.js';
import type { ActivityReport } from './activities.service.js';
import { activityView } from './activity-heading.js';
import { BADGES } from './labels.js';

/** `model` says which of the tables that it names are still there to link to. */
export function reportView(report: ActivityReport, model: Model): object {
  const { activity, parent, parts, tally, steps, log, logCount, files, fileCount, recordsets, recordsetCount } = report;
  const { failure, tableId } = activity;
  return {
    activity: activityView(activity),
    cancellable: isCancellable(activity) && !activity.cancelAsked,
    table: tableId !== null && model.tables.get(tableId),
    failure: failure && { message: failure.message, problems: problemLinks(failure) },
    steps: steps.map((step) => ({ ...step, badge: BADGES[step.status], exists: model.tables.has(step.tableId) })),
    statements: steps.filter(({ statement }) => statement !== null),
    parent,
    parts: parts.map(activityView),
    tally,
    log,
    unlogged: logCount - log.length,
    files: files.map((file) => ({ ...file, size: file.size === null ? '' : sizeInWords(file.size) })),
    unlistedFiles: fileCount - files.length,
    planId: activity.kind === 'taskPlan' && (activity.request as { planId: number }).planId,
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
