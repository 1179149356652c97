import type { Context } from '../../platform/context.js';
import { LOCK_SPACE } from '../../platform/database/locks.js';
import { sql } from '../../platform/sql.js';
import { counted, formatCount } from '../../platform/wording.js';
import type { Tracker } from '../activity/tracker.js';
import type { Model, Table } from '../model.js';
import { definitionId } from '../recordsets/definition.js';
import { buildRecordset, type RunState } from './build-recordset.js';
import { checkTable, isVolatile } from './check-table.js';
import { isUpToDate, pinInputs, readsOf, unreadPipe, unreadRecordsets } from './inputs.js';

/** Brings one table up to date, its feeders having run. With `always`, it gains a recordset even if nothing changed. */
export async function runTable(
  context: Context,
  run: RunState,
  model: Model,
  table: Table,
  always: boolean,
): Promise<void> {
  const { tracker } = run;
  const started = performance.now();
  try {
    const build = (): Promise<number[]> => buildDue(context, run, model, table, always);
    const built = await (always && !buildsOnItself(model, table) ? build() : inTurn(context, tracker, table, build));
    const milliseconds = Math.round(performance.now() - started);
    if (built.length === 0) {
      await tracker.updateStep(table.id, { status: 'skipped' });
      await tracker.log('info', `${table.name} is up to date, and was skipped.`);
      return;
    }
    const records = built.reduce((sum, count) => sum + count, 0);
    const recordsets = built.length > 1 ? ` in ${counted(built.length, 'recordset')}` : '';
    await tracker.updateStep(table.id, { status: 'complete', records, milliseconds });
    await tracker.log(
      'info',
      `${table.name}: ${counted(records, 'record')}${recordsets} (${formatCount(milliseconds)} ms).`,
    );
  } catch (error) {
    if (!tracker.signal.aborted) await tracker.updateStep(table.id, { status: 'failed' });
    throw error;
  }
}

/** Gives the number of records in each recordset that it built. */
async function buildDue(
  context: Context,
  run: RunState,
  model: Model,
  table: Table,
  always: boolean,
): Promise<number[]> {
  const { db } = context;
  const definition = await definitionId(db, model, table);
  const unread = unreadPipe(model, table);
  const checked = checkTable(model, table);
  const canSkip = !always && !unread && !isVolatile(checked);
  const built: number[] = [];
  for (const unreadId of unread ? await unreadRecordsets(db, table, unread) : [null]) {
    const inputs = await pinInputs(db, model, table, unreadId);
    if (canSkip && (await isUpToDate(db, table, definition, readsOf(inputs)))) break;
    const { startedAt } = run.tracker;
    const due = { definitionId: definition, fromDate: startedAt, toDate: startedAt, inputs };
    built.push(await buildRecordset(context, run, checked, due));
  }
  return built;
}

function buildsOnItself(model: Model, table: Table): boolean {
  return (
    table.defaultDataRange === 'all' ||
    unreadPipe(model, table) !== undefined ||
    table.pipes.some(({ sourceId }) => sourceId === table.id)
  );
}

/**
 * Where the table's earlier recordsets decide what is built, or whether anything is, two runs at once would count the
 * same input twice: in it, or in a table after it that adds up.
 */
function inTurn<T>(context: Context, tracker: Tracker, table: Table, work: () => Promise<T>): Promise<T> {
  return context.db.transaction(async (turn) => {
    await tracker.attach(turn);
    await turn.execute(sql`select pg_advisory_xact_lock(${LOCK_SPACE.turn}, ${table.id})`);
    return work();
  });
}
