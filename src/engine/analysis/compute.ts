import type { Database } from '../../platform/database/database.js';
import { sql } from '../../platform/sql.js';
import { collectUnchanged, withCollected, type Collecting } from '../collecting/collect.js';
import { storedAttributes, tableOf, type Model, type Table } from '../model.js';
import type { Built } from '../recordsets/built.js';
import { analyze, newSegmentId, segmentTable } from '../storage/physical.js';
import type { Pin } from '../storage/pin.js';
import { shapeOf } from '../storage/shape.js';
import { checkTable } from './check-table.js';
import type { CheckedTable } from './checked-table.js';
import { explained } from './explain-failure.js';
import type { PipeInput } from './plan/pipe-reader.js';
import { planTable, type Plan } from './plan/plan-table.js';
import type { PlanOptions } from './plan/planner.js';
import { tunePlanner } from './tuning.js';
import { writeSegment, type Computed } from './write-segment.js';

/** For whom tables are computed, and what is told of it. */
export interface Computing {
  readonly model: Model;
  readonly options: PlanOptions;
  /** Without it, a collector gives no records. */
  readonly collecting?: Collecting;
  /** Is put around each table's statement, and is given its pipes' counts. */
  watch<T extends Pick<Computed, 'counts'>>(table: Table, plan: Plan, work: () => Promise<T>): Promise<T>;
}

/** Writes a table's records into a new segment. `db` is a transaction. */
export async function compute(
  db: Database,
  computing: Computing,
  checked: CheckedTable,
  given: readonly PipeInput[],
): Promise<Computed> {
  const { model, options, collecting } = computing;
  const rehearsal: Computing = {
    model,
    options: { ...options, rehearses: true },
    watch: (_table, _plan, work) => work(),
  };
  const rehearse = async (asker: CheckedTable, inputs: readonly PipeInput[]): Promise<number> =>
    (await computeFrom(db, rehearsal, asker, inputs)).built.segmentId;
  const staging = collecting && { db, model, options, collecting, rehearse };
  const built = staging && (await collectUnchanged(staging, checked, given));
  if (built) {
    return { built, counts: given.map(({ pipe: { id, name } }) => ({ pipeId: id, name, records: built.records })) };
  }
  return withInMemory(db, computing, given, (inputs) =>
    staging
      ? withCollected(staging, checked, inputs, (whole, staged) => computeFrom(db, computing, whole, staged))
      : computeFrom(db, computing, checked, inputs),
  );
}

async function computeFrom(
  db: Database,
  computing: Computing,
  checked: CheckedTable,
  inputs: readonly PipeInput[],
): Promise<Computed> {
  const { table } = checked;
  const plan = planTable(checked, inputs, computing.options);
  await tunePlanner(db, table, inputs);
  return computing
    .watch(table, plan, async () => writeSegment(db, { segmentId: await newSegmentId(db), table, plan, inputs }))
    .catch((error: unknown) => explained(db, checked, inputs, computing.options, error));
}

/** Computes the In Memory sources for as long as `work` takes. They never outlast the transaction. */
export async function withInMemory<T>(
  db: Database,
  computing: Computing,
  given: readonly PipeInput[],
  work: (inputs: readonly PipeInput[]) => Promise<T>,
): Promise<T> {
  const pins = new Map<number, Pin>();
  for (const { pipe, pinned, feeds } of given) {
    if (!feeds || pins.has(pipe.sourceId)) continue;
    const source = tableOf(computing.model, pipe.sourceId);
    const { built } = await compute(db, computing, checkTable(computing.model, source), feeds);
    await analyze(db, built.segmentId);
    pins.set(source.id, pinOf(source, pinned, built));
  }
  const result = await work(
    given.map((input) => ({ ...input, pinned: pins.get(input.pipe.sourceId) ?? input.pinned })),
  );
  for (const { id } of [...pins.values()].flatMap(({ segments }) => segments))
    await db.execute(sql`drop table ${segmentTable(id)}`);
  return result;
}

function pinOf(table: Table, empty: Pin, { segmentId, records, lastPosition }: Built): Pin {
  const span = { records, firstVersion: 1, lastVersion: lastPosition };
  const own = { ...span, recordsetId: 0, offset: 0, carriesUids: false };
  const attributeIds = storedAttributes(table).map(({ id }) => id);
  return {
    ...empty,
    ...span,
    shape: shapeOf(table),
    segments: [{ id: segmentId, attributeIds, own, hasSuperseded: false }],
  };
}
