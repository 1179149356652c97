import type { Context } from '../../platform/context.js';
import { counted, formatCount } from '../../platform/wording.js';
import type { RunState } from '../analysis/build-recordset.js';
import { collectorPipes, whyHeld } from '../collecting/collections.js';
import { isExporter } from '../exporting/exporter.js';
import { runExporter } from '../exporting/run-exporter.js';
import type { Table } from '../model.js';
import { buildPeriods } from '../periods/build-periods.js';
import { definitionId } from '../recordsets/definition.js';
import { buildOnce } from './build-once.js';
import { Builder } from './builder.js';
import { deliverUnread } from './deliver.js';
import type { Orders } from './orders.js';
import { readsItself, unreadRoute } from './sources.js';
import { inTurn } from './turns.js';

/** Brings one table up to date, its feeders having run, and says whether it gained a recordset. */
export async function runTable(context: Context, run: RunState, table: Table, orders: Orders): Promise<boolean> {
  if (isExporter(table)) return runExporter(context, run, table, orders);
  const { model, tracker } = run;
  const held = whyHeld(model, table, orders.targetId);
  if (held) {
    await tracker.updateStep(table.id, { status: 'notRun' });
    await tracker.log('warning', `${table.name} gains no recordset: ${held}.`, { tableName: table.name });
    return false;
  }
  const started = performance.now();
  const builder = new Builder(context, run, table, await definitionId(context.db, model, table), orders);
  try {
    await buildDue(builder, run);
  } catch (error) {
    if (!tracker.signal.aborted) await tracker.updateStep(table.id, { status: 'failed' });
    throw error;
  }
  const { records, recordsets } = builder;
  if (recordsets === 0) {
    await tracker.updateStep(table.id, { status: builder.leftUnbuilt ? 'notRun' : 'skipped' });
    if (!builder.leftUnbuilt && !builder.lackedFiles)
      await tracker.log('info', `${table.name} is up to date, and was skipped.`);
    return false;
  }
  const milliseconds = Math.round(performance.now() - started);
  const several = recordsets > 1 ? ` in ${counted(recordsets, 'recordset')}` : '';
  // The log's entry stores it.
  tracker.steps.note(table.id, { status: 'complete', records, milliseconds });
  await tracker.log(
    'info',
    `${table.name}: ${counted(records, 'record')}${several} (${formatCount(milliseconds)} ms).`,
  );
  return true;
}

/**
 * Where the table's earlier recordsets decide what is built, or whether anything is, two runs at once would count the
 * same input twice: in it, or in a table after it that adds up. So they take turns.
 */
function buildDue(builder: Builder, { tracker }: RunState): Promise<void> {
  const { context, model, table, orders } = builder;
  if (table.period !== 'transactional') return inTurn(context.db, tracker, table, (db) => buildPeriods(db, builder));
  const route = unreadRoute(model, table);
  if (route) return inTurn(context.db, tracker, table, (db) => deliverUnread(db, builder, route));
  const usesUpFiles = collectorPipes(model, table).some(({ collector }) => collector.collects === 'file');
  const takesTurns =
    usesUpFiles ||
    !orders.always ||
    table.preventParallelProcessing ||
    table.defaultDataRange === 'all' ||
    readsItself(model, table);
  return takesTurns
    ? inTurn(context.db, tracker, table, (db) => buildOnce(db, builder))
    : buildOnce(context.db, builder);
}
