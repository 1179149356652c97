import pLimit from 'p-limit';
import { requirePrivilege, type Context } from '../../platform/context.js';
import { UserError } from '../../platform/user-error.js';
import type { Tracker } from '../activity/tracker.js';
import { isComputed, tableOf, type Model, type Table } from '../model.js';
import { ProblemsError } from '../problem.js';
import { withPublished, type ModelSource } from '../publishing/with-published.js';
import { checkTable } from './check-table.js';
import { Messages } from './messages.js';
import { feeders, upstreamOrder } from './order.js';
import { runTable } from './run-table.js';
import { userValues } from './user.js';

const TABLES_AT_ONCE = 3;

export interface RunRequest {
  readonly tableId: number;
  /** Runs upstream tables even where they are up to date. */
  readonly force: boolean;
}

/** The tables that a run of the target reads or builds, feeders first. It refuses if any of them has errors. */
export function tablesOfRun(model: Model, target: Table): Table[] {
  if (!isComputed(target)) {
    throw new UserError(`${target.name} has no pull pipe, so there is nothing to run. It holds imported data.`);
  }
  const tables = upstreamOrder(model, target);
  const problems = tables.flatMap((table) => checkTable(model, table).problems);
  if (problems.length > 0) {
    throw new ProblemsError(`${target.name} cannot run until these errors are corrected.`, problems, (id) =>
      tableOf(model, id),
    );
  }
  return tables;
}

/** Runs a table after everything that feeds it, on the model as it stands when the run begins. */
export function runAnalysis(
  context: Context,
  tracker: Tracker,
  source: ModelSource,
  request: RunRequest,
): Promise<void> {
  requirePrivilege(context, 'design');
  const choose = (model: Model): Table[] => {
    const target = model.tables.get(request.tableId);
    if (!target) throw new UserError('The table has been deleted.');
    return tablesOfRun(model, target);
  };
  return withPublished(context.db, source, choose, (model, tables) =>
    runInOrder(context, tracker, model, tables.filter(isComputed), request),
  );
}

async function runInOrder(
  context: Context,
  tracker: Tracker,
  model: Model,
  tables: readonly Table[],
  request: RunRequest,
): Promise<void> {
  await tracker.planSteps(tables);
  const messages = new Messages((level, message) => tracker.log(level, message));
  const run = { model, tracker, messages, user: await userValues(context) };
  const limit = pLimit(TABLES_AT_ONCE);
  const runs = new Map<number, Promise<void>>();
  let finished = 0;
  const afterFeeders = async (table: Table): Promise<void> => {
    await Promise.all(feeders(model, table).flatMap(({ id }) => runs.get(id) ?? []));
    await limit(async () => {
      tracker.signal.throwIfAborted();
      await runTable(context, run, model, table, request.force || table.id === request.tableId);
    });
    finished += 1;
    tracker.progress(finished / tables.length);
  };
  for (const table of tables) runs.set(table.id, afterFeeders(table));
  // Tables that do not depend on a failed one still finish.
  const failure = (await Promise.allSettled(runs.values())).find((outcome) => outcome.status === 'rejected');
  await messages.close();
  if (failure) throw failure.reason;
}
