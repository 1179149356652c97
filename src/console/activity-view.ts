import type { ActivityKind } from '../engine/activity/activity.entity.js';
import { isCancellable } from '../engine/activity/cancel.js';
import type { Recordset } from '../engine/recordsets/recordset.entity.js';
import type { RunRequest } from '../engine/runs/request.js';
import type { Definitions, TableDefinition } from '../model/definitions.js';
import { typeOfTable } from '../model/object-types.js';
import type { Actor } from '../platform/context.js';
import { sizeInWords } from '../platform/files/receive-file.js';
import { may } from '../platform/permissions.js';
import { problemLinks } from '../records/problem-links.js';
import { recordsetView } from '../records/recordset-view.js';
import type { ActivityReport } from './activities.service.js';
import { activityView } from './activity-heading.js';
import { BADGES } from './labels.js';

/** `model` says which of the tables that it names are still there to link to. */
export function reportView(report: ActivityReport, model: Definitions, actor: Actor): object {
  const { activity, parent, parts, tally, steps, log, logCount, files, fileCount, recordsets, recordsetCount } = report;
  const { failure, tableId } = activity;
  const table = model.tables.get(tableId ?? 0);
  const request = activity.kind === 'run' ? (activity.request as RunRequest) : null;
  return {
    activity: activityView({ ...activity, isExport: table?.exports !== undefined }),
    cancellable: isCancellable(activity) && !activity.cancelAsked,
    table: table && { id: table.id, address: addressOf(table), shows: screenOf(table) },
    failure: failure && { message: failure.message, problems: problemLinks(failure) },
    steps: steps.map((step) => ({
      ...step,
      badge: BADGES[step.status],
      address: addressOf(model.tables.get(step.tableId)),
    })),
    statements: steps.filter(({ statement }) => statement !== null),
    parent,
    parts: parts.map(activityView),
    tally,
    log,
    unlogged: logCount - log.length,
    files: files.map((file) => ({ ...file, size: file.size === null ? '' : sizeInWords(file.size) })),
    unlistedFiles: fileCount - files.length,
    planId: activity.kind === 'taskPlan' && (activity.request as { planId: number }).planId,
    again: request && !request.sendsDue && formOf(request),
    canRollBack:
      activity.finishedAt !== null && isWrite(activity.kind) && recordsets.some(({ status }) => status === 'complete'),
    recordsets: recordsets.toReversed().map((recordset) => madeView(recordset, model, actor)),
    hasMatches: recordsets.some(({ pipeCounts }) => pipeCounts.some(({ matches }) => matches)),
    unlisted: recordsetCount - recordsets.length,
  };
}

function addressOf(table: TableDefinition | undefined): string | undefined {
  return table && typeOfTable(table).address?.(table);
}

function screenOf({ exports, collects }: TableDefinition): string {
  if (exports) return 'Show Exports';
  return collects ? 'Preview' : 'Show Data';
}

function isWrite(kind: ActivityKind): boolean {
  return kind === 'run' || kind === 'import';
}

/** What the run's form posted. */
function formOf({ force, from = '' }: RunRequest): object {
  return { force: force ? 'on' : '', from };
}

function madeView(recordset: Recordset, model: Definitions, actor: Actor): object {
  const { id, tableId, fromDate, toDate, pipeCounts, completion } = recordset;
  const table = model.tables.get(tableId);
  const visible = recordset.reads.filter((read) => may(actor, 'view', read.tableId));
  const pipes = pipeCounts.map((count) => ({
    ...count,
    source: model.tables.get(visible.find(({ pipeId }) => pipeId === count.pipeId)?.tableId ?? 0)?.name,
    address:
      table &&
      completion !== null &&
      count.unmatched?.length &&
      `/tables/${tableId}/recordsets/${id}/unmatched/${count.pipeId}`,
  }));
  return { ...recordsetView(recordset), tableName: table?.name, isPeriod: fromDate < toDate, pipes };
}
