import { Injectable } from '@nestjs/common';
import { failureOf, inUsersWords, LoggedError } from '../engine/activity/failure.js';
import { CancelledError, createActivity } from '../engine/activity/perform.js';
import type { Tracker, Watcher } from '../engine/activity/tracker.js';
import { recordsIn } from '../engine/rollback/member.js';
import { rollBack } from '../engine/rollback/rollback.js';
import type { RunRequest } from '../engine/runs/request.js';
import { tableWithId } from '../model/definitions.js';
import { ModelService } from '../model/model.service.js';
import { CLI_ACTOR, inTransaction, type Context } from '../platform/context.js';
import { isDatabaseAway } from '../platform/database/away.js';
import { UserError } from '../platform/user-error.js';
import { faultLog } from '../platform/web/fault-log.js';
import { counted } from '../platform/wording.js';
import { RetentionService, type TaskReport } from '../retention/retention.service.js';
import { RunsService } from '../run/runs.service.js';
import { describeTask, type Task } from './task.js';

/** A task's line to its plan. */
interface Turn {
  readonly context: Context;
  readonly tracker: Tracker;
  readonly watcher: Watcher;
}

/** Does a plan's tasks. It does their runs itself, so it never waits for a worker to be free. */
@Injectable()
export class TasksService {
  constructor(
    private readonly model: ModelService,
    private readonly retention: RetentionService,
    private readonly runs: RunsService,
  ) {}

  async runAll(context: Context, tracker: Tracker, tasks: readonly Task[], watcher: Watcher): Promise<void> {
    const model = await this.model.current(context);
    for (const [index, task] of tasks.entries()) {
      tracker.signal.throwIfAborted();
      const title = `Task ${index + 1} of ${tasks.length}, ${describeTask(task, model)}`;
      const onProgress = (fraction: number): void => tracker.progress((index + fraction) / tasks.length);
      await tracker.log('info', `${title}, began.`);
      const cause = await this.attempt(
        { context, tracker, watcher: { ...watcher, signal: tracker.signal, onProgress } },
        task,
      );
      if (cause && task.mandatory) throw new LoggedError(`${title}, failed, so the plan stopped.`, cause);
      if (cause) await tracker.log('info', `${title}, failed. It is not Mandatory, so the plan goes on.`);
      onProgress(1);
    }
  }

  /** Gives the cause of its failure, if it fails. */
  private async attempt(turn: Turn, task: Task): Promise<string[] | null> {
    try {
      await this.run(turn, task);
      return null;
    } catch (thrown) {
      turn.tracker.signal.throwIfAborted();
      const error = inUsersWords(thrown);
      if (isDatabaseAway(error)) throw error;
      if (!(error instanceof UserError)) faultLog.error(error);
      const { message, details } = failureOf(error);
      if (!(error instanceof LoggedError)) await turn.tracker.log('error', [message, ...details].join(' '));
      else if (!task.mandatory) turn.watcher.onLog?.('error', [message, ...details].join(' '));
      return [message, ...details];
    }
  }

  private async run(turn: Turn, { type, tableIds }: Task): Promise<void> {
    const { context, tracker } = turn;
    switch (type) {
      case 'analysis':
        return this.analyse(turn, tableIds);
      case 'rollback':
        return tell(tracker, await this.rollBack(context, tableIds));
      case 'tableDataDelete':
        return tell(tracker, await this.retention.tableDataDelete(context, tableIds.length > 0 ? tableIds : undefined));
      case 'system': {
        // It removes only what has outlived the limits that an administrator set.
        const actor = { ...context.actor, privileges: CLI_ACTOR.privileges };
        return tell(tracker, await this.retention.system({ ...context, actor }));
      }
    }
  }

  private async analyse(turn: Turn, tableIds: readonly number[]): Promise<void> {
    const { context, tracker, watcher } = turn;
    for (const [index, tableId] of tableIds.entries()) {
      tracker.signal.throwIfAborted();
      const { name: title } = tableWithId(await this.model.current(context), tableId);
      const request: RunRequest = { tableId, force: false };
      const run = await createActivity(context, { kind: 'run', title, tableId, request, parentId: tracker.activityId });
      const onProgress = (fraction: number): void => watcher.onProgress?.((index + fraction) / tableIds.length);
      await this.runs.perform(context, run, { ...watcher, onProgress }).catch((error: unknown) => {
        // A run that fails logs its error, and one that is cancelled does not.
        if (error instanceof CancelledError) throw new UserError(`The run of ${title} was cancelled.`);
        if (isDatabaseAway(error)) throw error;
        if (!(error instanceof UserError)) faultLog.error(error);
        const { message, details } = failureOf(error);
        throw new LoggedError(message, details);
      });
    }
  }

  /** In all the tables or in none. */
  private rollBack(context: Context, tableIds: readonly number[]): Promise<TaskReport> {
    return inTransaction(context, async (inner) => {
      const model = await this.model.current(inner);
      const report = { done: [] as string[], skipped: [] as string[] };
      for (const tableId of tableIds.toSorted((a, b) => a - b)) {
        const { removed, warnings } = await rollBack(inner, model, { tableId, all: true });
        const what = `${counted(removed.length, 'recordset')} of ${tableWithId(model, tableId).name}`;
        report.done.push(`Rolled back ${what}, with ${counted(recordsIn(removed), 'record')}.`);
        report.skipped.push(...warnings);
      }
      return report;
    });
  }
}

async function tell(tracker: Tracker, { done, skipped }: TaskReport): Promise<void> {
  for (const line of done) await tracker.log('info', line);
  for (const line of skipped) await tracker.log('warning', line);
}
