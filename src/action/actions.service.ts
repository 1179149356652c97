import { randomUUID } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { tableIdsOf, type Action, type InputField } from '../engine/actions/action.js';
import type { CheckedAction } from '../engine/actions/check-action.js';
import { countDeletions, deletesByFilter } from '../engine/actions/deletions.js';
import { noteOf, performAction } from '../engine/actions/perform.js';
import { inUsersWords } from '../engine/activity/failure.js';
import { withPublished } from '../engine/publishing/with-published.js';
import { lockRelated } from '../engine/relations/integrity.js';
import { holdAndLock } from '../engine/storage/stored-table.js';
import { UploadingService, type Adding } from '../files/uploading.service.js';
import { tableWithId, type Definitions } from '../model/definitions.js';
import { ModelService } from '../model/model.service.js';
import { refusal } from '../model/problems.js';
import { audit } from '../platform/audit/audit.js';
import { requirePrivilege, type Context } from '../platform/context.js';
import { requirePermission } from '../platform/permissions.js';
import { NotFoundError, UserError } from '../platform/user-error.js';
import { counted } from '../platform/wording.js';
import { RunsService } from '../run/runs.service.js';
import { TaskPlansService } from '../task-plan/task-plans.service.js';
import { choose, RecordsChangedError } from './choose.js';
import { answersTo, defaultsOf, type Answers } from './inputs.js';
import { claimRun, keepReceipt, receiptOf, type Receipt, type RunKey } from './receipts.js';
import { DeletionsUnconfirmedError, type ActionRequest, type Choosing } from './request.js';
import { actionWithId, checkedAction } from './resolve.js';
import { messageOf, resultOf, type ActionResult } from './result.js';

export const MOST_FILES = 100;

/** What someone is asked before an action runs. */
export interface ActionForm {
  /** Null where it acts on no records. */
  readonly count: number | null;
  readonly stamp?: string;
  /** What it deletes by a filter, where that waits for no answer or file. */
  readonly deletions?: readonly number[];
  readonly defaults: ReadonlyMap<InputField, string | null>;
}

@Injectable()
export class ActionsService {
  constructor(
    private readonly model: ModelService,
    private readonly uploading: UploadingService,
    private readonly runs: RunsService,
    private readonly plans: TaskPlansService,
  ) {}

  /** Changes nothing. */
  async form(context: Context, choosing: Choosing): Promise<ActionForm> {
    const model = await this.model.current(context);
    const checked = this.sound(context, model, choosing.actionId);
    const chosen = await choose(context, model, checked.action, choosing);
    const defaults = await defaultsOf(context, model, checked, chosen, checked.action.inputForm);
    const { action } = checked;
    const isCountable = deletesByFilter(action) && action.inputForm.length === 0 && action.fileTableId === null;
    const deletions = isCountable ? await countDeletions(context, model, checked, { chosen, values: {} }) : undefined;
    return { count: chosen?.count ?? null, stamp: chosen?.stamp, deletions, defaults };
  }

  /**
   * Does all of the action or, if it throws, none. A run or task plan is left to a worker: ask for the `result` until it
   * has ended. `context.db` is the pool.
   */
  async run(context: Context, request: ActionRequest): Promise<ActionResult> {
    const { actionId, files = [], key = randomUUID() } = request;
    const { action } = this.sound(context, await this.model.current(context), actionId);
    const { name, fileTableId } = action;
    if (fileTableId === null && files.length > 0) throw new UserError(`${name} takes no files.`);
    if (action.filesMandatory && files.length === 0) throw new UserError(`${name} needs a file.`);
    if (files.length > MOST_FILES) throw new UserError(`An action takes up to ${counted(MOST_FILES, 'file')}.`);
    const attempt = (add?: Adding): Promise<ActionResult> =>
      withPublished(
        context.db,
        this.model.source,
        (model) => tableIdsOf(actionWithId(model, actionId)).map((id) => tableWithId(model, id)),
        async (model, _tables, db) => {
          const inner = { ...context, db };
          const checked = this.sound(inner, model, actionId);
          if (checked.action.fileTableId !== fileTableId)
            throw new UserError(`${name} has just been changed. Try again.`);
          if (!(await claimRun(inner, { actionId, key }))) return this.result(inner, { actionId, key });
          const receipt = await this.perform(inner, model, checked, request, add);
          await keepReceipt(inner, { actionId, key }, receipt);
          return resultOf(inner, model, checked, key, receipt);
        },
      );
    try {
      return await (fileTableId !== null && files.length > 0
        ? this.uploading.receiving(context, fileTableId, files, attempt)
        : attempt());
    } catch (error) {
      throw inUsersWords(error);
    }
  }

  /** Of the actor's own request with this key, for a week. */
  async result(context: Context, run: RunKey): Promise<ActionResult> {
    requirePrivilege(context, 'edit');
    const model = await this.model.current(context);
    requirePermission(context, 'view', run.actionId);
    const receipt = await receiptOf(context, run);
    if (!receipt) throw new NotFoundError('You have not run that action with that key.');
    return resultOf(context, model, checkedAction(model, actionWithId(model, run.actionId)), run.key, receipt);
  }

  private sound(context: Context, model: Definitions, actionId: number): CheckedAction {
    requirePrivilege(context, 'edit');
    const checked = checkedAction(model, actionWithId(model, actionId));
    const { action, findings } = checked;
    requirePermission(context, 'view', action);
    if (findings.length === 0) return checked;
    const problems = findings.map((finding) => ({ ...finding, tableId: action.tableId }));
    throw refusal(`${action.name} cannot run until a Designer corrects its errors.`, problems, model);
  }

  private async perform(
    context: Context,
    model: Definitions,
    checked: CheckedAction,
    request: ActionRequest,
    add?: Adding,
  ): Promise<Receipt> {
    const { action } = checked;
    const tableIds = tableIdsOf(action);
    await lockRelated(context.db, model, tableIds);
    for (const id of tableIds) await holdAndLock(context.db, id);
    const chosen = await choose(context, model, action, request);
    if (request.stamp !== undefined && request.stamp !== chosen?.stamp)
      throw new RecordsChangedError('The chosen records have changed meanwhile.');
    const answers = await answersTo(context, model, checked, chosen, request);
    const { uploaded: files = [], saved: stored } = (await add?.(context, { note: noteOf(action) })) ?? {};
    const entered = {
      _prompt: Object.fromEntries([...answers].map(([{ name }, value]) => [name, value])),
      _files: files.map(({ fileName }) => fileName),
      _fileIds: files.map(({ uid }) => uid),
      _folderId: files[0]?.folderId,
    };
    if (request.deletions && deletesByFilter(action)) {
      const counts = await countDeletions(context, model, checked, { chosen, values: entered });
      if (counts.some((count, at) => count !== (request.deletions?.[at] ?? 0)))
        throw new DeletionsUnconfirmedError(counts);
    }
    const { saved, log, values } = await performAction(context, model, checked, {
      chosen,
      values: entered,
      alongside: stored ? [stored] : [],
    });
    const activityIds = await this.start(context, action);
    await auditRun(context, model, action, chosen?.count, answers);
    const receipt = { saved, files, log, activityIds, message: values };
    return activityIds.length > 0
      ? receipt
      : { ...receipt, message: await messageOf(context, model, checked, receipt) };
  }

  /** The Designer who made the action lends the right to start these. */
  private async start(context: Context, { runTableId, taskPlanId }: Action): Promise<number[]> {
    const started = [
      runTableId !== null && (await this.runs.queueForAction(context, runTableId)),
      taskPlanId !== null && (await this.plans.queueForAction(context, taskPlanId)),
    ];
    return started.flatMap((activity) => (activity ? activity.id : []));
  }
}

/** Beside each table's entry, since an action may change no record, and its answers may reach none. */
function auditRun(
  context: Context,
  model: Definitions,
  action: Action,
  count: number | undefined,
  answers: Answers,
): Promise<void> {
  const on = count === undefined ? '' : ` on ${counted(count, 'record')} of ${tableWithId(model, action.tableId).name}`;
  return audit(context, {
    ...{ kind: 'change', objectType: 'action', objectId: action.id, objectName: action.name },
    summary: `Ran the action "${action.name}"${on}`,
    changes: [...answers].flatMap(([{ name }, value]) => (value === null ? [] : { label: name, from: '', to: value })),
  });
}
