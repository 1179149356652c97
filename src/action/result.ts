import { In } from 'typeorm';
import type { CheckedAction } from '../engine/actions/check-action.js';
import type { Logged } from '../engine/actions/log.js';
import { Activity } from '../engine/activity/activity.entity.js';
import { EvaluationError, Evaluator } from '../engine/analysis/evaluator.js';
import type { GivenRecord, GivenValues } from '../engine/analysis/given-values.js';
import { describeSaved } from '../engine/changes/audit-entry.js';
import type { Saved } from '../engine/changes/change.js';
import type { Uploaded } from '../files/uploading.service.js';
import type { Definitions } from '../model/definitions.js';
import type { Context } from '../platform/context.js';
import { counted } from '../platform/wording.js';
import { outcomeVariables, withListsJoined } from '../task-plan/outcome.js';
import { stateOf } from '../task-plan/plan-state.js';
import type { Receipt } from './receipts.js';

const NOTES_SHOWN = 20;

export interface ActionResult {
  readonly key: string;
  /** Its changes are saved in every case. It is `failed` where the run or task plan that followed did not complete. */
  readonly status: 'running' | 'complete' | 'failed';
  /** The Result Message. Until all has ended, and where there is none, it says what changed. */
  readonly message: string;
  readonly saved: readonly Saved[];
  readonly files: readonly Uploaded[];
  readonly activities: readonly Pick<Activity, 'id' | 'kind' | 'title' | 'status' | 'progress'>[];
  /** The first of what its own expressions logged. */
  readonly notes: readonly Pick<Logged, 'level' | 'message'>[];
}

export async function resultOf(
  context: Context,
  model: Definitions,
  checked: CheckedAction,
  key: string,
  receipt: Receipt,
): Promise<ActionResult> {
  const { saved, files, log, activityIds } = receipt;
  const select = { id: true, kind: true, title: true, status: true, progress: true };
  const activities =
    activityIds.length > 0
      ? await context.db.manager.find(Activity, { select, where: { id: In(activityIds) }, order: { id: 'ASC' } })
      : [];
  const isRunning = activities.some(({ status }) => status === 'queued' || status === 'running');
  const notes: Pick<Logged, 'level' | 'message'>[] = log.kept
    .filter(({ level }) => level !== 'debug')
    .slice(0, NOTES_SHOWN);
  const plain = describeChanges(model, receipt);
  const message = isRunning
    ? plain
    : await messageOf(context, model, checked, receipt).catch((error: unknown) => {
        if (!(error instanceof EvaluationError)) throw error;
        notes.push({ level: 'warning', message: error.message });
        return plain;
      });
  const ended = activities.every(({ status }) => status === 'complete') ? 'complete' : 'failed';
  return { key, status: isRunning ? 'running' : ended, message, saved, files, activities, notes };
}

export async function messageOf(
  context: Context,
  model: Definitions,
  { action, scopes }: CheckedAction,
  receipt: Receipt,
): Promise<string> {
  if (typeof receipt.message === 'string') return receipt.message;
  if (action.resultMessage === null) return describeChanges(model, receipt);
  const values = { ...receipt.message, ...(await resultValues(context, model, action, receipt)) };
  const evaluator = new Evaluator(context, model, scopes.result, values, { rehearses: true });
  return evaluator.template('Result Message', withListsJoined(action.resultMessage, '; '), 'text');
}

/** The action's own messages and uploads count with those of what it started. */
async function resultValues(
  { db, actor }: Context,
  model: Definitions,
  action: CheckedAction['action'],
  receipt: Receipt,
): Promise<GivenValues> {
  const { saved, files, log, activityIds } = receipt;
  const plan = model.taskPlans.get(action.taskPlanId ?? 0);
  const suspended = plan && Boolean((await stateOf(db, plan.id))?.suspendedAt);
  const later =
    activityIds.length > 0
      ? await outcomeVariables(db, activityIds, { taskPlan: plan?.name, suspended, readers: [actor] })
      : {};
  const table = model.tables.get(action.tableId)?.name;
  const logged = (wanted: Logged['level']): GivenRecord[] =>
    log.kept.filter(({ level }) => level === wanted).map(({ message, time }) => ({ message, table, time }));
  const andLater = (own: readonly GivenRecord[], list: unknown): GivenRecord[] => [
    ...own,
    ...((list ?? []) as GivenRecord[]),
  ];
  const total = (count: keyof Omit<Saved, 'recordsetId'>): number => saved.reduce((sum, each) => sum + each[count], 0);
  return {
    _suspended: false,
    ...later,
    _inserted: total('inserted'),
    _updated: total('updated'),
    _deleted: total('deleted'),
    _errors: log.counts.error + Number(later._errors ?? 0),
    _warnings: log.counts.warning + Number(later._warnings ?? 0),
    _messages: log.counts.info + log.counts.debug + Number(later._messages ?? 0),
    _fileCount: files.length + Number(later._fileCount ?? 0),
    _error: andLater(logged('error'), later._error),
    _warning: andLater(logged('warning'), later._warning),
    _file: andLater(
      files.map(({ fileName, url, size }) => ({ name: fileName, path: url, size })),
      later._file,
    ),
  };
}

export function describeChanges(
  { tables }: Definitions,
  { saved, files, activityIds }: Omit<Receipt, 'message'>,
): string {
  const sentences = [
    ...(files.length > 0 ? [`Uploaded ${counted(files.length, 'file')}.`] : []),
    ...saved
      .filter(({ inserted, updated, deleted }) => inserted + updated + deleted > 0)
      .map((each) => `${describeSaved(each)} in ${tables.get(each.tableId)?.name ?? 'a deleted table'}.`),
  ];
  return (
    sentences.join(' ') || (saved.length === 0 && activityIds.length > 0 ? 'Started.' : 'No record needed changing.')
  );
}
