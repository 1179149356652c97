import type { Context } from '../../platform/context.js';
import type { Database } from '../../platform/database/database.js';
import { sql } from '../../platform/sql.js';
import { counted } from '../../platform/wording.js';
import type { Tracker } from '../activity/tracker.js';
import type { Collections } from '../collecting/collections.js';
import { noteBuilt } from '../exporting/due.js';
import { byId, isPulled, type Model, type Table } from '../model.js';
import { beginRecordset } from '../recordsets/begin.js';
import { completeRecordset, type Completing } from '../recordsets/complete.js';
import type { PipeCount, Recordset } from '../recordsets/recordset.entity.js';
import { predecessor } from '../recordsets/uids.js';
import type { Outside } from '../runs/outside.js';
import { readsOf } from '../runs/reads.js';
import { extentOf, type Pin } from '../storage/pin.js';
import type { CheckedTable } from './checked-table.js';
import { compute, type Computing } from './compute.js';
import type { Messages } from './messages.js';
import { computeParts, type ComputedParts } from './parts/compute-parts.js';
import { onNoMatch } from './plan/lookups.js';
import type { PipeInput } from './plan/pipe-reader.js';
import { prepareInputs } from './tuning.js';
import { runValues, type InternalValues } from './user.js';
import type { Computed } from './write-segment.js';

/** What all the tables of one run share. */
export interface RunState {
  readonly model: Model;
  readonly tracker: Tracker;
  readonly user: InternalValues;
  readonly messages: Messages;
  readonly outside: Outside;
}

/** One recordset that a run is to build. */
export interface Due extends Pick<Recordset, 'definitionId' | 'fromDate' | 'toDate'>, Pick<Completing, 'replacesId'> {
  readonly inputs: readonly PipeInput[];
}

/** Computes one recordset inside PostgreSQL, and gives its number of records. A failure leaves it Incomplete and empty. */
export async function buildRecordset(
  context: Context,
  { model, tracker, user, messages }: RunState,
  checked: CheckedTable,
  { replacesId, inputs, definitionId, fromDate, toDate }: Due,
  collections: Collections,
): Promise<number> {
  const { table } = checked;
  const recordset = await beginRecordset(context, tracker, {
    ...{ definitionId, fromDate, toDate },
    tableId: table.id,
    kind: 'run',
    reads: readsOf(inputs),
  });
  await tracker.updateStep(table.id, { status: 'running' });
  const prepared = await prepareInputs(context.db, model, table, inputs);
  const before = table.supersedePipeId === null ? await predecessor(context.db, table, replacesId) : null;
  return context.db.transaction(async (db) => {
    await tracker.attach(db);
    const staged = new Map<number, Pin>();
    const computing: Computing = {
      model,
      collecting: {
        context: { ...context, db: tracker.db },
        tracker,
        collection: (pipe) => collections.of(pipe),
        staged: (pipe, pinned) => staged.set(pipe.id, pinned),
      },
      options: {
        user: { ...user, ...runValues(recordset) },
        rehearses: false,
        predecessor: before && before.records > 0 ? before : undefined,
        maxSetSize: model.system.maxCandidateSetSize,
      },
      watch: watchingFor(db, { tracker, messages }, table),
    };
    // Other connections could not see what an enclosing transaction has built.
    const split = db === context.db ? undefined : await computeParts(db, tracker, computing, checked, prepared);
    const { parts, counts } = split ?? asOnePart(await compute(db, computing, checked, prepared));
    // How many places a collector's records take up is known only now.
    const reads = recordset.reads.map((read) => ({ ...read, ...extentOf(staged.get(read.pipeId) ?? read) }));
    await db.execute(sql`update millrace.recordset
      set pipe_counts = ${JSON.stringify(counts)}, reads = ${JSON.stringify(reads)} where id = ${recordset.id}`);
    await completeRecordset(db, table, { ...recordset, replacesId }, ...parts);
    await collections.complete(db, recordset.id);
    await noteBuilt(db, model, table, recordset.id, tracker.activityId);
    tracker.signal.throwIfAborted();
    return parts.reduce((sum, { records }) => sum + records, 0);
  });
}

function asOnePart({ built, counts }: Computed): ComputedParts {
  return { parts: [built], counts };
}

/** Tells the console of each statement that is run for the table, and of what it logs. */
export function watchingFor(
  db: Database,
  { tracker, messages }: Pick<RunState, 'tracker' | 'messages'>,
  table: Table,
): Computing['watch'] {
  return async (computed, plan, work) => {
    if (computed.id === table.id) await tracker.updateStep(table.id, { statement: plan.statement.text });
    const result = await messages.during(db, `${computed.name}: `, work, computed.name);
    for (const warning of unmatchedWarnings(computed, result.counts))
      await tracker.log('warning', warning, { tableName: computed.name });
    return result;
  };
}

function unmatchedWarnings(table: Table, counts: readonly PipeCount[]): string[] {
  return counts.flatMap(({ pipeId, name, matches }) => {
    const pipe = byId(table.pipes, pipeId);
    if (!matches?.none || isPulled(pipe) || onNoMatch(table, pipe) !== 'warn') return [];
    return `${table.name}: look-up ${name} found no match for ${counted(matches.none, 'record')}.`;
  });
}
