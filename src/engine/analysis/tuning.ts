import type { Database } from '../../platform/database/database.js';
import { DATA_SCHEMA } from '../../platform/database/schemas.js';
import { join, sql } from '../../platform/sql.js';
import { storageType } from '../../platform/value-type.js';
import { indexByHash } from '../changes/hash-index.js';
import { byId, isPulled, pullPipes, tableOf, UID, type Model, type Table } from '../model.js';
import { OWN_SEGMENT_RECORDS } from '../recordsets/complete.js';
import { analyze, columnName, segmentName, segmentTable } from '../storage/physical.js';
import type { Pin } from '../storage/pin.js';
import { analyzeOnce } from '../storage/segment.js';
import { isOneKey, type Part } from './plan/part.js';
import type { PipeInput } from './plan/pipe-reader.js';
import { typeInfo } from './table-types.js';

/** From about here, sorting the input beats a hash table with several accumulators for each key. */
const MANY_KEYS = 100_000;

/** A Directed pipe seeks its keys one by one if it has this many records for each, and so many different ones. */
const WORTH_SEEKING = { recordsPerKey: 20, keys: 1000 };

/** Gathers the statistics and builds the indexes that the statement's plan depends on. */
export async function prepareInputs(
  db: Database,
  model: Model,
  table: Table,
  inputs: readonly PipeInput[],
): Promise<PipeInput[]> {
  const hasChoice =
    typeInfo(table).pairsKeys || inputs.some(({ pipe }) => !isPulled(pipe) || pipe.aggregates.length > 0);
  const ids = inputs.flatMap(({ pinned }) => pinned.segments.flatMap(({ id, own }) => (own ? [id] : [])));
  if (hasChoice && ids.length > 0) await analyzeOnce(db, [...new Set(ids)]);
  const asking = inputs.filter(({ pipe }) => isPulled(pipe) && pipe.strategy !== 'directed');
  const wanted = asking.reduce((sum, { pinned }) => sum + pinned.records, 0);
  const prepared: PipeInput[] = [];
  for (const input of inputs) {
    const { pipe, pinned, feeds } = input;
    const first = pipe.group.slice(0, 1);
    const seeks =
      pipe.strategy === 'directed' &&
      pinned.shape.indexScheme !== 'none' &&
      pipe.id !== table.supersedePipeId &&
      Number(table.keyTolerances[0] ?? 0) === 0 &&
      pinned.records >= Math.max(wanted * WORTH_SEEKING.recordsPerKey, OWN_SEGMENT_RECORDS) &&
      !first.includes(UID.id) &&
      asking.every((other) => keyType(other) === keyType(input)) &&
      (await estimateKeys(db, pinned, first)) >= WORTH_SEEKING.keys;
    if (seeks) await indexKey(db, pinned, first);
    const isLarge =
      typeInfo(table).merges && isPulled(pipe) && pipe.strategy !== 'directed' && pinned.records >= MANY_KEYS;
    const keys = isLarge ? await estimateKeys(db, pinned, pipe.group) : 0;
    prepared.push({
      ...input,
      seeks,
      keys: { areMany: keys >= MANY_KEYS, areNearlyUnique: isLarge && keys * 4 >= pinned.records },
      feeds: feeds && (await prepareInputs(db, model, tableOf(model, pipe.sourceId), feeds)),
    });
  }
  return prepared;
}

function keyType({ pipe, attributes }: PipeInput): string {
  return storageType(byId(attributes, pipe.group[0] ?? UID.id)).text;
}

/** Without statistics of the index, PostgreSQL guesses that each key has many records, and scans them all. */
async function indexKey(db: Database, pinned: Pin, attributeIds: readonly number[]): Promise<void> {
  for (const id of new Set((await indexByHash(db, pinned, attributeIds)).map((segment) => segment.id))) {
    const unknown = await db.rows(sql`
      select from pg_index join pg_class on oid = indexrelid
      where indrelid = ${segmentTable(id).text}::regclass and indexprs is not null
        and not exists (select from pg_stats where schemaname = ${DATA_SCHEMA} and tablename = relname)`);
    if (unknown.length > 0) await db.transaction((brief) => analyze(brief, id));
  }
}

/** Steers PostgreSQL's planner for the rest of the transaction, where it lacks the statistics to choose well. */
export async function tunePlanner(
  db: Database,
  table: Table,
  inputs: readonly PipeInput[],
  part?: Part,
): Promise<void> {
  // Behind a fence or a filter it guesses few records, and a nested loop over many is quadratic, and a merge join sorts them all.
  const isProduct = table.type === 'cartesian' && pullPipes(table).every(({ group }) => group.length === 0);
  // It guesses 200 keys for any stack of pipes. Grouping in parallel only adds a pass when few records share a key.
  const sorts = inputs.some(({ keys }) => keys?.areMany) && !(part && isOneKey(part));
  // Sorting sets in parallel measured a seventh quicker, which PostgreSQL's price for passing a row hides.
  await db.execute(sql`set local enable_nestloop = ${isProduct}; set local enable_mergejoin = off;
    set local enable_hashagg to ${sorts ? false : sql`default`};
    set local max_parallel_workers_per_gather to ${part || sorts ? 0 : sql`default`};
    set local parallel_tuple_cost to ${table.type === 'calculateBySet' ? 0.01 : sql`default`}`);
}

/** It gives `unknown` for records that have no statistics. */
export async function estimateKeys(
  db: Database,
  pinned: Pin,
  attributeIds: readonly number[],
  unknown = 1,
): Promise<number> {
  if (attributeIds.length === 0) return 1;
  if (attributeIds.includes(UID.id)) return pinned.records;
  // A negative n_distinct is a share of the records.
  const columns = await db.rows<{ keys: number }>(sql`
    select max(case when n_distinct < 0 then -n_distinct * ${pinned.records} else n_distinct end) as keys from pg_stats
    where schemaname = ${DATA_SCHEMA} and tablename in (${join(pinned.segments.map(({ id }) => segmentName(id)))})
      and attname in (${join(attributeIds.map(columnName))}) group by attname`);
  if (columns.length === 0) return unknown;
  return columns.reduce((product, { keys }) => product * keys, 1);
}
