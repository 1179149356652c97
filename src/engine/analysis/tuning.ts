import type { Database } from '../../platform/database/database.js';
import { DATA_SCHEMA } from '../../platform/database/schemas.js';
import { join, sql } from '../../platform/sql.js';
import { UID, type Table } from '../model.js';
import { columnName, segmentName } from '../storage/physical.js';
import { analyzeOnce } from '../storage/segment.js';
import type { PipeInput } from './plan/pipe-reader.js';
import { TABLE_TYPES } from './table-types.js';

/** From about here, sorting the input beats a hash table with several accumulators for each key. */
const MANY_KEYS = 100_000;

/** Only a join or a grouping has a choice of plan. */
export async function gatherStatistics(db: Database, table: Table, inputs: readonly PipeInput[]): Promise<void> {
  if (!TABLE_TYPES[table.type].formsSets && inputs.every(({ pipe }) => pipe.type === 'pull')) return;
  const ids = inputs.flatMap(({ pinned }) => pinned.segments.flatMap(({ id, own }) => (own ? [id] : [])));
  if (ids.length > 0) await analyzeOnce(db, [...new Set(ids)]);
}

/** Steers PostgreSQL's planner for the rest of the transaction, where it lacks the statistics to choose well. */
export async function tunePlanner(db: Database, table: Table, inputs: readonly PipeInput[]): Promise<void> {
  // Behind a fence or a filter it guesses few records, and a nested loop over many is quadratic.
  await db.execute(sql`set local enable_nestloop = off`);
  if (!TABLE_TYPES[table.type].formsSets) return;
  for (const input of inputs) {
    if (input.pipe.type !== 'pull' || (await estimateKeys(db, input)) < MANY_KEYS) continue;
    // It guesses 200 keys for any stack of pipes. Grouping in parallel only adds a pass when few records share a key.
    await db.execute(sql`set local enable_hashagg = off; set local max_parallel_workers_per_gather = 0`);
    return;
  }
}

async function estimateKeys(db: Database, { pipe, pinned }: PipeInput): Promise<number> {
  if (pipe.group.length === 0) return 1;
  if (pinned.records < MANY_KEYS || pipe.group.includes(UID.id)) return pinned.records;
  // A negative n_distinct is a share of the records.
  const columns = await db.rows<{ keys: number }>(sql`
    select max(case when n_distinct < 0 then -n_distinct * ${pinned.records} else n_distinct end) as keys from pg_stats
    where schemaname = ${DATA_SCHEMA} and tablename in (${join(pinned.segments.map(({ id }) => segmentName(id)))})
      and attname in (${join(pipe.group.map(columnName))}) group by attname`);
  return columns.reduce((product, { keys }) => product * keys, 1);
}
