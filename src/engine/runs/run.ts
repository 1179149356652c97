import pLimit from 'p-limit';
import { requirePrivilege, type Context } from '../../platform/context.js';
import { failureOf } from '../activity/failure.js';
import type { Tracker } from '../activity/tracker.js';
import type { RunState } from '../analysis/build-recordset.js';
import { Messages } from '../analysis/messages.js';
import { userValues } from '../analysis/user.js';
import { holdExports } from '../exporting/ledger.js';
import type { Model, Table } from '../model.js';
import { withPublished, type ModelSource } from '../publishing/with-published.js';
import { ordersFor } from './orders.js';
import type { Outside } from './outside.js';
import { tablesUsed, walkOf, type RunRequest } from './request.js';
import { runTable } from './run-table.js';
import { computedWith } from './sources.js';
import { amongRuns } from './turns.js';
import type { Walk } from './walk.js';

const TABLES_AT_ONCE = 3;

/** Runs a table after everything that feeds it and before what it pushes to, on the model as it stands at the start. */
export async function runAnalysis(
  context: Context,
  tracker: Tracker,
  source: ModelSource,
  request: RunRequest,
  outside: Outside,
): Promise<void> {
  try {
    await runTables(context, tracker, source, request, outside);
  } catch (error) {
    // What a run that was interrupted leaves due, a worker takes up.
    if (!tracker.signal.aborted) await holdExports(tracker.db, tracker.activityId);
    throw error;
  }
}

async function runTables(
  context: Context,
  tracker: Tracker,
  source: ModelSource,
  request: RunRequest,
  outside: Outside,
): Promise<void> {
  // Whoever may write a table sets off the pushes that a designer has drawn from it.
  requirePrivilege(context, request.pushed || request.sendsDue || request.byAction ? 'edit' : 'design');
  const asked = await source(context.db);
  const alone = walkOf(asked, request)
    .tables.flatMap((table) => computedWith(asked, table))
    .find(({ runAlone }) => runAlone);
  const choose = (model: Model): Table[] => tablesUsed(model, walkOf(model, request));
  return amongRuns(context.db, tracker, alone, () =>
    withPublished(context.db, source, choose, async (model) => {
      tracker.timeZone = model.system.timeZone;
      const messages = new Messages((...entry) => tracker.log(...entry));
      const run = { model, tracker, messages, outside, user: await userValues(context) };
      await runInOrder(context, run, walkOf(model, request), request, alone ? 1 : TABLES_AT_ONCE).finally(() =>
        messages.close(),
      );
    }),
  );
}

async function runInOrder(
  context: Context,
  run: RunState,
  walk: Walk,
  request: RunRequest,
  atOnce: number,
): Promise<void> {
  const { model, tracker } = run;
  const limit = pLimit(atOnce);
  const runs = new Map<Table, Promise<void>>();
  const failures = new Map<unknown, string>();
  let finished = 0;

  const afterPredecessors = async (table: Table, planned: Promise<void>): Promise<void> => {
    await planned;
    await Promise.all(walk.predecessors(table).flatMap((each) => runs.get(each) ?? []));
    const gained = await limit(() => {
      tracker.signal.throwIfAborted();
      return runTable(context, run, table, ordersFor(model, walk, request, table));
    });
    if (gained) start(walk.pushedBy(table));
    finished += 1;
    tracker.progress(finished / runs.size);
  };
  const start = (tables: readonly Table[]): void => {
    const added = walk.needing(tables).filter((table) => !runs.has(table));
    if (added.length === 0) return;
    const planned = tracker.planSteps(added);
    for (const table of added) {
      const running = afterPredecessors(table, planned);
      // A table that waited for a failed one fails later, with the same error.
      running.catch((error: unknown) => failures.has(error) || failures.set(error, table.name));
      runs.set(table, running);
    }
  };

  start(walk.starts);
  // Pushes add to the map meanwhile. Tables that do not depend on a failed one still finish.
  for (const running of runs.values()) await Promise.allSettled([running]);
  const [first, ...others] = failures.keys();
  for (const error of tracker.signal.aborted ? [] : others) {
    const { message, details } = failureOf(error);
    await tracker.log('error', [message, ...details].join(' '), { tableName: failures.get(error) });
  }
  tracker.failedTable = failures.get(first);
  if (failures.size > 0) throw first;
}
