import type { Database } from '../../platform/database/database.js';
import { withLogWriterAwake } from '../../platform/database/log-writer.js';
import { NOTHING, sql } from '../../platform/sql.js';
import type { Table } from '../model.js';
import type { Built } from '../recordsets/built.js';
import type { PipeCount } from '../recordsets/recordset.entity.js';
import { segmentTable } from '../storage/physical.js';
import { withProperties } from '../storage/properties.js';
import { type PipeInput, pulledRecords } from './plan/pipe-reader.js';
import type { Plan } from './plan/plan-table.js';
import { withSortMemory } from './sort-memory.js';

export interface Computed {
  readonly built: Built;
  readonly counts: PipeCount[];
}

interface Writing {
  readonly segmentId: number;
  readonly table: Table;
  readonly plan: Plan;
  readonly inputs: readonly PipeInput[];
  /** How many statements share the input. */
  readonly parts?: number;
}

/** Runs the plan's statement into a new segment. A failure leaves the transaction usable. */
export function writeSegment(db: Database, writing: Writing): Promise<Computed> {
  const { plan, table } = writing;
  return plan.routines.during(db, (attempt) => withProperties(attempt, table, () => write(attempt, writing)));
}

async function write(db: Database, { segmentId, table, plan, inputs, parts = 1 }: Writing): Promise<Computed> {
  const segment = segmentTable(segmentId);
  const logging = table.storageType === 'inMemory' ? sql`unlogged` : NOTHING;
  const records = await withSortMemory(db, { table, plan, records: pulledRecords(inputs) / parts }, () =>
    withLogWriterAwake(db, () => db.execute(sql`create ${logging} table ${segment} as ${plan.statement}`)),
  );
  const matches = await plan.tallies.read(db, records);
  const { last } =
    plan.lastPosition === 'unknown'
      ? await db.row<{ last: number }>(sql`select coalesce(max(_position), 0)::float8 as last from ${segment}`)
      : { last: plan.lastPosition === 'records' ? records : plan.lastPosition };
  const superseding = table.supersedePipeId === null ? {} : ({ supersedes: true, carriesUids: true } as const);
  const { hasSource, uidsAt } = plan;
  const carrying = uidsAt === undefined ? {} : ({ uidsAt, carriesUids: true } as const);
  return {
    built: { segmentId, records, firstPosition: 1, lastPosition: last, hasSource, ...superseding, ...carrying },
    counts: inputs.map(({ pipe: { id, name }, pinned }) => ({
      pipeId: id,
      name,
      records: pinned.records,
      ...matches.get(id),
    })),
  };
}
