import type { Database } from '../../../platform/database/database.js';
import { join, sql } from '../../../platform/sql.js';
import type { CheckedTable } from '../check-table.js';
import { TABLE_TYPES } from '../table-types.js';
import type { PipeInput, Sample } from './pipe-reader.js';
import { Planner } from './planner.js';
import type { Setting } from './stand-alone.js';

export const PREVIEW_RECORDS = 5;

/** How far into each pipe to look for different keys, and how many to try where a Mandatory pipe may drop some. */
const RECORDS_FOR_KEYS = 2000;
const SPARE_KEYS = 50;

/** Narrows the pull pipes to their first records or, where the table forms sets, to every record with those keys. */
export async function sampleInputs(
  db: Database,
  checked: CheckedTable,
  inputs: readonly PipeInput[],
  setting: Setting,
): Promise<PipeInput[]> {
  const { formsSets } = TABLE_TYPES[checked.table.type];
  const { pulled, routines } = new Planner(checked, inputs, setting);
  const mandatory = pulled.pipes.filter(({ reader }) => formsSets && reader.pipe.mandatory);
  const leading = mandatory.length > 0 ? mandatory : pulled.pipes;
  const wanted = mandatory.length > 1 ? SPARE_KEYS : PREVIEW_RECORDS;
  const found = new Map<string, { pipeId: number; version: number; key: (string | null)[] }>();
  await routines.during(db, async (trial) => {
    for (const { reader, filter } of leading) {
      if (found.size >= wanted) break;
      const keys = formsSets ? reader.pipe.group.map((id) => reader.attribute(id).sql) : [];
      const first = reader.first(filter, formsSets ? RECORDS_FOR_KEYS : wanted);
      for (const [version, ...key] of await trial.textRows(sql`select ${join([sql`_place`, ...keys])} from ${first}`)) {
        const identity = JSON.stringify(formsSets ? key : [reader.pipe.id, version]);
        if (found.size < wanted) found.set(identity, { pipeId: reader.pipe.id, version: Number(version), key });
      }
    }
  });
  const records = [...found.values()];
  const sampleOf = ({ pipe }: PipeInput): Sample =>
    formsSets
      ? { keys: records.map(({ key }) => key) }
      : { versions: records.filter(({ pipeId }) => pipeId === pipe.id).map(({ version }) => version) };
  return inputs.map((input) => (input.pipe.type === 'pull' ? { ...input, sample: sampleOf(input) } : input));
}
