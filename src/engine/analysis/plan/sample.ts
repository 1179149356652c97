import type { Database } from '../../../platform/database/database.js';
import { join, sql } from '../../../platform/sql.js';
import { isPulled, pullPipes } from '../../model.js';
import { hasTolerance } from '../check-pipes.js';
import type { CheckedTable } from '../checked-table.js';
import { TABLE_TYPES } from '../table-types.js';
import type { PipeInput, Sample } from './pipe-reader.js';
import { Planner, type PlanOptions } from './planner.js';

export const PREVIEW_RECORDS = 5;

/** How far into each pipe to look for different keys, and how many to try where a Mandatory pipe may drop some. */
const RECORDS_FOR_KEYS = 2000;
const SPARE_KEYS = 50;

/** Narrows the pull pipes to their first records or, where the table forms sets, to every record with those keys. */
export async function sampleInputs(
  db: Database,
  checked: CheckedTable,
  inputs: readonly PipeInput[],
  setting: PlanOptions,
): Promise<PipeInput[]> {
  if (!canSample(checked)) return [...inputs];
  const { formsSets } = TABLE_TYPES[checked.table.type];
  const { pulled, routines } = new Planner(checked, inputs, setting);
  const mandatory = pulled.pipes.filter(({ reader }) => formsSets && reader.pipe.mandatory);
  const leading = mandatory.length > 0 ? mandatory : pulled.pipes;
  const wanted = mandatory.length > 1 ? SPARE_KEYS : PREVIEW_RECORDS;
  const found = new Map<string, { pipeId: number; place: number; key: (string | null)[] }>();
  await routines.during(db, async (trial) => {
    for (const { reader, filter } of leading) {
      if (found.size >= wanted) break;
      const keys = formsSets ? reader.pipe.group.map((id) => reader.attribute(id).sql) : [];
      const first = reader.first(filter, formsSets ? RECORDS_FOR_KEYS : wanted);
      for (const [place, ...key] of await trial.textRows(sql`select ${join([sql`_place`, ...keys])} from ${first}`)) {
        const identity = JSON.stringify(formsSets ? key : [reader.pipe.id, place]);
        if (found.size < wanted) found.set(identity, { pipeId: reader.pipe.id, place: Number(place), key });
      }
    }
  });
  const records = [...found.values()];
  const sampleOf = ({ pipe }: PipeInput): Sample =>
    formsSets
      ? { keys: records.map(({ key }) => key) }
      : { places: records.filter(({ pipeId }) => pipeId === pipe.id).map(({ place }) => place) };
  return inputs.map((input) => (isPulled(input.pipe) ? { ...input, sample: sampleOf(input) } : input));
}

/** Not where a record's values depend on records with other keys, or where its first inputs may make no record. */
function canSample({ table }: CheckedTable): boolean {
  const { formsSets, pairsKeys } = TABLE_TYPES[table.type];
  const pipes = pullPipes(table);
  const isStaged = pipes.some(({ aggregates, maxPerGroup }) => aggregates.length > 0 || maxPerGroup !== null);
  return table.inputMultiplier === null && !hasTolerance(table) && !isStaged && (formsSets || !pairsKeys);
}
