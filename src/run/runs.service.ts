import { Injectable } from '@nestjs/common';
import type { Activity } from '../engine/activity/activity.entity.js';
import { createActivity, perform, queueActivity, type Asked } from '../engine/activity/perform.js';
import type { Watcher } from '../engine/activity/tracker.js';
import { runAnalysis, tablesOfRun, type RunRequest } from '../engine/analysis/run.js';
import { tableWithId } from '../model/definitions.js';
import { ModelService } from '../model/model.service.js';
import { requirePrivilege, type Context } from '../platform/context.js';

@Injectable()
export class RunsService {
  constructor(private readonly model: ModelService) {}

  /** Leaves the run to a worker. A model that cannot run is refused at once, with a `ProblemsError`. */
  async queue(context: Context, request: RunRequest): Promise<Activity> {
    return queueActivity(context, await this.ask(context, request));
  }

  /** Runs in this process. */
  async run(context: Context, request: RunRequest, watcher?: Watcher): Promise<void> {
    await this.perform(context, await createActivity(context, await this.ask(context, request)), watcher);
  }

  perform(context: Context, { id, request }: Activity, watcher?: Watcher): Promise<void> {
    return perform(
      context.db,
      id,
      (tracker) => runAnalysis(context, tracker, this.model.source, request as RunRequest),
      watcher,
    );
  }

  private async ask(context: Context, request: RunRequest): Promise<Asked> {
    requirePrivilege(context, 'design');
    const model = await this.model.current(context);
    const table = tableWithId(model, request.tableId);
    tablesOfRun(model, table);
    return { kind: 'run', title: table.name, tableId: table.id, request };
  }
}
