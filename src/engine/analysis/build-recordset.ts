import { describeFailure } from '../../expression/index.js';
import type { Context } from '../../platform/context.js';
import { sql } from '../../platform/sql.js';
import type { Tracker } from '../activity/tracker.js';
import { beginRecordset } from '../recordsets/begin.js';
import { completeRecordset } from '../recordsets/complete.js';
import { newSegmentId, segmentTable } from '../storage/physical.js';
import type { CheckedTable } from './check-table.js';
import { explainFailure } from './explain-failure.js';
import { readsOf } from './inputs.js';
import type { PipeInput } from './plan/pipe-reader.js';
import { planTable } from './plan/plan-table.js';
import { tunePlanner } from './tuning.js';

/** Computes one recordset inside PostgreSQL, and gives its number of records. A failure leaves it Incomplete and empty. */
export async function buildRecordset(
  context: Context,
  tracker: Tracker,
  checked: CheckedTable,
  definitionId: number,
  inputs: readonly PipeInput[],
): Promise<number> {
  const { table } = checked;
  const plan = planTable(checked, inputs);
  const recordset = await beginRecordset(context, tracker, {
    tableId: table.id,
    kind: 'run',
    definitionId,
    reads: readsOf(inputs),
  });
  await tracker.updateStep(table.id, { status: 'running', statement: plan.statement.text });
  return context.db.transaction(async (db) => {
    await tracker.attach(db);
    await tunePlanner(db, table, inputs);
    const segmentId = await newSegmentId(db);
    const records = await db
      .savepoint((attempt) => attempt.execute(sql`create table ${segmentTable(segmentId)} as ${plan.statement}`))
      .catch(async (error: unknown) => {
        const cause = describeFailure(error);
        throw cause === null ? error : await explainFailure(db, checked, inputs, cause);
      });
    const built = {
      segmentId,
      records,
      firstPosition: 1,
      lastPosition: plan.lastPosition(records),
      hasSource: plan.hasSource,
    };
    await completeRecordset(db, table, recordset, built);
    tracker.signal.throwIfAborted();
    return records;
  });
}
