import { describeFailure } from '../../expression/index.js';
import type { Context } from '../../platform/context.js';
import { sql } from '../../platform/sql.js';
import type { Tracker } from '../activity/tracker.js';
import { beginRecordset } from '../recordsets/begin.js';
import { completeRecordset, type Completing } from '../recordsets/complete.js';
import type { Recordset } from '../recordsets/recordset.entity.js';
import type { Model } from '../model.js';
import { newSegmentId, segmentTable } from '../storage/physical.js';
import type { CheckedTable } from './check-table.js';
import { explainFailure } from './explain-failure.js';
import { readsOf } from './inputs.js';
import type { Messages } from './messages.js';
import type { PipeInput } from './plan/pipe-reader.js';
import { planTable } from './plan/plan-table.js';
import { gatherStatistics, tunePlanner } from './tuning.js';
import type { InternalValues } from './user.js';

/** What all the tables of one run share. */
export interface RunState {
  readonly model: Model;
  readonly tracker: Tracker;
  readonly user: InternalValues;
  readonly messages: Messages;
}

/** One recordset that a run is to build. */
export interface Due extends Pick<Recordset, 'definitionId' | 'fromDate' | 'toDate'>, Pick<Completing, 'replacesId'> {
  readonly inputs: readonly PipeInput[];
}

/** Computes one recordset inside PostgreSQL, and gives its number of records. A failure leaves it Incomplete and empty. */
export async function buildRecordset(
  context: Context,
  { tracker, user, messages }: RunState,
  checked: CheckedTable,
  { definitionId, fromDate, toDate, replacesId, inputs }: Due,
): Promise<number> {
  const { table } = checked;
  const plan = planTable(checked, inputs, { user, rehearses: false });
  const recordset = await beginRecordset(context, tracker, {
    tableId: table.id,
    kind: 'run',
    definitionId,
    fromDate,
    toDate,
    reads: readsOf(inputs),
  });
  await tracker.updateStep(table.id, { status: 'running', statement: plan.statement.text });
  await gatherStatistics(context.db, table, inputs);
  return context.db.transaction(async (db) => {
    await tracker.attach(db);
    await tunePlanner(db, table, inputs);
    const segmentId = await newSegmentId(db);
    const creation = sql`create table ${segmentTable(segmentId)} as ${plan.statement}`;
    const records = await messages
      .during(db, `${table.name}: `, () => plan.routines.during(db, (attempt) => attempt.execute(creation)))
      .catch(async (error: unknown) => {
        const cause = describeFailure(error);
        throw cause === null ? error : await explainFailure(db, checked, inputs, user, cause);
      });
    const built = {
      segmentId,
      records,
      firstPosition: 1,
      lastPosition: plan.lastPosition(records),
      hasSource: plan.hasSource,
    };
    await completeRecordset(db, table, { ...recordset, replacesId }, built);
    tracker.signal.throwIfAborted();
    return records;
  });
}
