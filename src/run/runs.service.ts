import { Injectable } from '@nestjs/common';
import { CollectorsService } from '../collector/collectors.service.js';
import { Activity } from '../engine/activity/activity.entity.js';
import { createActivity, perform, queueActivity, type Asked } from '../engine/activity/perform.js';
import type { Watcher } from '../engine/activity/tracker.js';
import { walkOf, type RunRequest } from '../engine/runs/request.js';
import { runAnalysis } from '../engine/runs/run.js';
import { ExportersService } from '../exporter/exporters.service.js';
import { tableWithId } from '../model/definitions.js';
import { ModelService } from '../model/model.service.js';
import { requirePrivilege, type Context, type Privilege } from '../platform/context.js';
import { requirePermission } from '../platform/permissions.js';
import { sql } from '../platform/sql.js';
import { UserError } from '../platform/user-error.js';

@Injectable()
export class RunsService {
  constructor(
    private readonly model: ModelService,
    private readonly collectors: CollectorsService,
    private readonly exporters: ExportersService,
  ) {}

  /** Leaves the run to a worker. A model that cannot run is refused at once, with a `ProblemsError`. */
  async queue(context: Context, request: RunRequest): Promise<Activity> {
    return queueActivity(context, await this.ask(context, request));
  }

  /** The Designer who made the action lends the right to run its table. */
  async queueForAction(context: Context, tableId: number): Promise<Activity> {
    return queueActivity(context, await this.ask(context, { tableId, force: false, byAction: true }, 'edit'));
  }

  /** Runs in this process. */
  async run(context: Context, request: RunRequest, watcher?: Watcher): Promise<void> {
    await this.perform(context, await createActivity(context, await this.ask(context, request)), watcher);
  }

  perform(context: Context, { id, request }: Pick<Activity, 'id' | 'request'>, watcher?: Watcher): Promise<void> {
    // Who may start it has been settled. It then reaches whatever the model leads it to.
    const running = { ...context, actor: { ...context.actor, barred: undefined } };
    return perform(
      context.db,
      id,
      (tracker) =>
        runAnalysis(running, tracker, this.model.source, request as RunRequest, {
          collectors: this.collectors,
          exporters: this.exporters,
        }),
      watcher,
    );
  }

  /**
   * Does in this process the runs that writing the table has queued, or waits for a worker that has taken one. A failure
   * is only a warning: the write itself is kept, and must not be tried again.
   */
  async finishPushes(context: Context, tableId: number, watcher?: Watcher): Promise<void> {
    const queued = await context.db.rows<Pick<Activity, 'id' | 'title' | 'request'>>(sql`
      select id, title, request from millrace.activity where finished_at is null and kind = 'run'
        and request @> ${JSON.stringify({ tableId, pushed: true })}::jsonb and actor_id is not distinct from ${context.actor.id} order by id`);
    for (const activity of queued) {
      await this.perform(context, activity, watcher).catch(async (error: unknown) => {
        if (!(error instanceof UserError)) throw error;
        const { failure } = await context.db.manager.findOneByOrFail(Activity, { id: activity.id });
        if (!failure) return;
        const cause = [failure.message, ...failure.details].join(' ');
        watcher?.onLog?.(
          'warning',
          `The records are stored, but the run of ${activity.title}, did not finish. ${cause}`,
        );
      });
    }
  }

  private async ask(context: Context, request: RunRequest, privilege: Privilege = 'design'): Promise<Asked> {
    requirePrivilege(context, privilege);
    const model = await this.model.current(context);
    const table = tableWithId(model, request.tableId);
    if (!request.byAction) requirePermission(context, 'run', table);
    const walk = walkOf(model, request);
    // Otherwise its inputs are only brought up to date, as any reader's run would do.
    const rebuilt = request.force || request.from ? walk.needing(walk.starts) : walk.starts;
    for (const each of request.byAction ? [] : rebuilt) requirePermission(context, 'change', each);
    return { kind: 'run', title: table.name, tableId: table.id, request };
  }
}
