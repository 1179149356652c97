import { setTimeout as sleep } from 'node:timers/promises';
import { ActionsService } from '../../action/actions.service.js';
import { conditionsMatching } from '../../action/matching.js';
import { actionNamed } from '../../action/resolve.js';
import { tableIdsOf } from '../../engine/actions/action.js';
import { Activity } from '../../engine/activity/activity.entity.js';
import { OutboxService } from '../../mail/outbox.service.js';
import { ModelService } from '../../model/model.service.js';
import { UserError } from '../../platform/user-error.js';
import { RunsService } from '../../run/runs.service.js';
import { viewNamed } from '../../view/resolve.js';
import { JobsService } from '../../worker/jobs.service.js';
import { withApplication } from '../application.js';
import { print, terminalWatcher } from '../terminal.js';
import { pairsOf } from './changes.js';
import { arrivalOf } from './files.js';

const POLL_MS = 200;

interface ActionOptions {
  readonly where?: readonly string[];
  readonly all?: boolean;
  readonly view?: string;
  readonly input?: readonly string[];
  readonly file?: readonly string[];
  readonly key?: string;
}

export function runAction(tableName: string, name: string, options: ActionOptions): Promise<void> {
  const { where = [], all = false, view, input = [], file = [], key } = options;
  return withApplication(async ({ services, context, table: tableNamed }) => {
    const [table, watcher, actions] = [await tableNamed(tableName), terminalWatcher(), services.get(ActionsService)];
    const action = actionNamed(table, name);
    const isChosen = all || where.length > 0;
    if (isChosen !== (action.actsOn !== 'nothing'))
      throw new UserError(
        isChosen ? `${action.name} acts on no records.` : 'Say which records, with --where or --all.',
      );
    const conditions = conditionsMatching(table, pairsOf(table, where));
    let result = await actions.run(context, {
      actionId: action.id,
      viewId:
        view === undefined ? undefined : viewNamed(await services.get(ModelService).current(context), table, view),
      choices: { conditions },
      all: true,
      inputs: Object.fromEntries(pairsOf({ attributes: action.inputForm }, input)),
      files: file.map((path) => arrivalOf(path, watcher.signal)),
      key,
    });
    for (const id of tableIdsOf(action)) await services.get(RunsService).finishPushes(context, id, watcher);
    for (const { id } of result.activities)
      await services.get(JobsService).activity(id, watcher.signal ?? new AbortController().signal);
    // A worker may have taken one first.
    while (result.status === 'running') {
      result = await actions.result(context, { actionId: action.id, key: result.key });
      if (result.status === 'running') await sleep(POLL_MS, undefined, { signal: watcher.signal });
    }
    if (action.taskPlanId !== null) await services.get(OutboxService).deliver(watcher);
    for (const { level, message } of result.notes) watcher.onLog?.(level === 'debug' ? 'info' : level, message);
    print(result.message);
    const failed = result.activities.find(({ status }) => status !== 'complete');
    if (!failed) return;
    const { failure } = await context.db.manager.findOneByOrFail(Activity, { id: failed.id });
    const cause = failure ? [failure.message, ...failure.details] : [];
    throw new UserError(`The action's changes are saved, but the run of ${failed.title} did not finish.`, cause);
  });
}
