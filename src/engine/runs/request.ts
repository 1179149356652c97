import { z } from 'zod';
import { UserError } from '../../platform/user-error.js';
import { quoted } from '../../platform/wording.js';
import { checkTable } from '../analysis/check-table.js';
import { enabledPipes, isComputed, tableOf, type Model, type Problem, type Table } from '../model.js';
import { ProblemsError } from '../problem.js';
import { computedWith, isInMemory, pipesRead, storedReaders } from './sources.js';
import { pushTargets, Walk } from './walk.js';

export interface RunRequest {
  readonly tableId: number;
  /** Runs upstream tables even where they are up to date. */
  readonly force: boolean;
  /** Re-run From, as `2026-03-31`. */
  readonly from?: string;
  /** The table does not run: it has been written, and its push pipes start their targets. */
  readonly pushed?: true;
  /** An action asks for it, so an Editor may. */
  readonly byAction?: true;
  /** The import that pushed, which counts as part of the same run. */
  readonly importedId?: number;
  /** The table is an exporter, which sends just what is due. Nothing that feeds it runs. */
  readonly sendsDue?: true;
}

/** The run's walk. It refuses a request that makes no sense, or if any table that may run has errors. */
export function walkOf(model: Model, request: RunRequest): Walk {
  const table = model.tables.get(request.tableId);
  if (!table) throw new UserError('The table has been deleted.');
  const starts = request.pushed ? [] : table.collects ? readersToRun(model, table) : [table];
  for (const start of starts) requireRunnable(start, request);
  const walk = request.pushed
    ? new Walk(model, startedBy(model, request), table)
    : new Walk(model, starts, undefined, request.sendsDue);
  const problems = problemsOf(model, walk);
  if (problems.length > 0) {
    const names = walk.starts.map(({ name }) => name).join(', ');
    throw new ProblemsError(`${names} cannot run until these errors are corrected.`, problems, (id) =>
      tableOf(model, id),
    );
  }
  return walk;
}

/** A Same Run pipe would see nothing of a manual change, and would empty its table. */
export function startedBy(model: Model, { tableId, importedId }: Pick<RunRequest, 'tableId' | 'importedId'>): Table[] {
  return pushTargets(
    model,
    tableOf(model, tableId),
    (pipe) => importedId !== undefined || pipe.dataToRead !== 'sameRun',
  );
}

/** Every table that the run may read or build. */
export function tablesUsed(model: Model, walk: Walk): Table[] {
  const sources = walk.tables.flatMap((table) => pipesRead(model, table));
  return [...new Set([...walk.tables, ...sources.map(({ sourceId }) => tableOf(model, sourceId))])];
}

/** A collector stores nothing, so running it is running the tables that it feeds. */
function readersToRun(model: Model, collector: Table): Table[] {
  const { name, enabled } = collector;
  if (!enabled) throw new UserError(`${name} is disabled, so it does not run. Tick Enabled on its tab.`);
  const readers = storedReaders(model, collector).filter((reader) => !reader.static && isComputed(reader));
  if (readers.length > 0) return readers;
  throw new UserError(`${name} feeds no table that can run. Its Preview can make one.`);
}

function requireRunnable(table: Table, { from }: RunRequest): void {
  const { name } = table;
  if (table.exports && !isComputed(table))
    throw new UserError(`${name} has no pull or push pipe, so it has nothing to send.`);
  if (!isComputed(table))
    throw new UserError(`${name} has no pull pipe, so there is nothing to run. It holds imported data.`);
  if (!table.enabled) throw new UserError(`${name} is disabled, so it does not run. Tick Enabled on its tab.`);
  if (isInMemory(table)) {
    throw new UserError(`${name} is In Memory, so it stores nothing and cannot be run. Run a table that reads it.`);
  }
  if (from === undefined) return;
  if (table.period === 'transactional')
    throw new UserError(`${name} is Transactional, so it has no periods to re-run from a date.`);
  if (!z.iso.date().safeParse(from).success || from.startsWith('0000'))
    throw new UserError(`Re-run From must be a date such as 2026-03-31, not ${quoted(from)}.`);
}

/** A Static or disabled table is only read, so it may be half written. */
function problemsOf(model: Model, walk: Walk): Problem[] {
  const computed = new Set(walk.tables.flatMap((table) => computedWith(model, table)));
  const imported = [...computed]
    .flatMap((table) => enabledPipes(table).filter((pipe) => !pipe.static || tableOf(model, pipe.sourceId).collects))
    .map(({ sourceId }) => tableOf(model, sourceId))
    .filter(
      (source) =>
        source.enabled && (!source.static || source.collects) && source.pipes.length === 0 && !isComputed(source),
    );
  const message = 'It is In Memory and disabled, so its readers would get nothing. Enable it, or disable their pipes.';
  return [...new Set([...imported, ...computed])].flatMap((table) =>
    table.enabled
      ? checkTable(model, table).problems
      : { tableId: table.id, objectId: table.id, property: 'enabled', message },
  );
}
