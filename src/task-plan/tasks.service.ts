import { Injectable } from '@nestjs/common';
import { In, IsNull, Raw } from 'typeorm';
import { Activity, type Failure } from '../engine/activity/activity.entity.js';
import { endAbandonedActivities } from '../engine/activity/cancel.js';
import { failureOf, inUsersWords, LoggedError } from '../engine/activity/failure.js';
import { createActivity } from '../engine/activity/perform.js';
import type { Tracker, Watcher } from '../engine/activity/tracker.js';
import { recordsIn } from '../engine/rollback/member.js';
import { rollBack } from '../engine/rollback/rollback.js';
import type { RunRequest } from '../engine/runs/request.js';
import { tableWithId } from '../model/definitions.js';
import { ModelService } from '../model/model.service.js';
import { CLI_ACTOR, inTransaction, type Context } from '../platform/context.js';
import { UserError } from '../platform/user-error.js';
import { faultLog } from '../platform/web/fault-log.js';
import { counted } from '../platform/wording.js';
import { RetentionService, type TaskReport } from '../retention/retention.service.js';
import { Work } from '../worker/work.js';
import { describeTask, type Task } from './task.js';

/** A task's line to its plan. */
interface Turn {
  readonly context: Context;
  readonly tracker: Tracker;
  readonly watcher: Watcher;
}

/** Does a plan's tasks. It does their runs and exports itself, so it never waits for a worker to be free. */
@Injectable()
export class TasksService {
  constructor(
    private readonly model: ModelService,
    private readonly retention: RetentionService,
    private readonly work: Work,
  ) {}

  async runAll(context: Context, tracker: Tracker, tasks: readonly Task[], { onLog }: Watcher): Promise<void> {
    const model = await this.model.current(context);
    for (const [index, task] of tasks.entries()) {
      tracker.signal.throwIfAborted();
      const title = `Task ${index + 1} of ${tasks.length}, ${describeTask(task, model)}`;
      const onProgress = (fraction: number): void => tracker.progress((index + fraction) / tasks.length);
      await tracker.log('info', `${title}, began.`);
      const cause = await this.attempt(
        { context, tracker, watcher: { signal: tracker.signal, onLog, onProgress } },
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
      const failures = [await this.see(context, run, { ...watcher, onProgress })];
      for (const due of await adoptExports(turn, run.id))
        failures.push(await this.see(context, due, { ...watcher, onProgress: undefined }));
      const failure = failures.find(Boolean);
      if (failure) throw new LoggedError(failure.message, failure.details);
    }
  }

  /** Does an activity or, if a worker has taken it, waits for its end. Gives its failure, if it has one. */
  private async see(context: Context, activity: Activity, watcher: Watcher): Promise<Failure | null> {
    const { db } = context;
    await this.work
      .performerOf(activity.kind)(context, activity, watcher)
      .catch((error: unknown) => error instanceof UserError || faultLog.error(error));
    if (await db.manager.existsBy(Activity, { id: activity.id, finishedAt: IsNull() }))
      await endAbandonedActivities(db);
    const { status, failure } = await db.manager.findOneByOrFail(Activity, { id: activity.id });
    if (status === 'failed' || status === 'complete') return failure;
    // A cancelled activity logs no error of its own.
    throw new UserError(`The ${activity.kind} of ${activity.title} was stopped before it had finished.`);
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

/** The exports that a run has made due count as the plan's work too. */
async function adoptExports({ context, tracker }: Turn, runId: number): Promise<Activity[]> {
  const { manager } = context.db;
  const request = Raw((column) => `${column} ->> 'runId' = :runId`, { runId: String(runId) });
  const id = Raw((column) => `${column} > :after`, { after: runId });
  const due = await manager.find(Activity, { where: { id, kind: 'export', request }, order: { id: 'ASC' } });
  if (due.length > 0)
    await manager.update(Activity, { id: In(due.map((each) => each.id)) }, { parentId: tracker.activityId });
  return due;
}

async function tell(tracker: Tracker, { done, skipped }: TaskReport): Promise<void> {
  for (const line of done) await tracker.log('info', line);
  for (const line of skipped) await tracker.log('warning', line);
}
