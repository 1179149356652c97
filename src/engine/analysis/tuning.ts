import type { Database } from '../../platform/database/database.js';
import { DATA_SCHEMA } from '../../platform/database/schemas.js';
import { sql } from '../../platform/sql.js';
import { storageType } from '../../platform/value-type.js';
import { indexByHash } from '../changes/hash-index.js';
import { conditionsOf } from '../filter/filter.js';
import { byId, isPulled, pullPipes, tableOf, UID, type Model, type Table } from '../model.js';
import { OWN_SEGMENT_RECORDS } from '../recordsets/complete.js';
import { analyze, segmentTable } from '../storage/physical.js';
import type { Pin } from '../storage/pin.js';
import { analyzeOnce } from '../storage/segment.js';
import { leastPartRecords } from './parts/choose-parts.js';
import { groupIds } from './pipe-attributes.js';
import { isOneKey, type Part } from './plan/part.js';
import type { PipeInput } from './plan/pipe-reader.js';
import { estimateKeys, estimateWidth } from './statistics.js';
import { typeInfo } from './table-types.js';

/** From about here, sorting the input beats a hash table with several accumulators for each key. */
const MANY_KEYS = 100_000;

/** A Directed pipe seeks its keys one by one if it has this many records for each, and so many different ones. */
const WORTH_SEEKING = { recordsPerKey: 20, keys: 1000 };

/** A pipe with a Maximum Records per Group is sieved if it reads this many records for each that it keeps. */
const WORTH_SIEVING = { narrow: 12, wide: 4 };
const WIDE_BYTES = 300;

/** Gathers the statistics and builds the indexes that the statement's plan depends on. */
export async function prepareInputs(
  db: Database,
  model: Model,
  table: Table,
  inputs: readonly PipeInput[],
): Promise<PipeInput[]> {
  const isGrouped = ({ pipe }: PipeInput): boolean =>
    typeInfo(table).merges || !isPulled(pipe) || pipe.maxPerGroup !== null;
  const hasChoice =
    typeInfo(table).pairsKeys || inputs.some((input) => isGrouped(input) || input.pipe.aggregates.length > 0);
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
    const isLarge = pipe.strategy !== 'directed' && pinned.records >= leastPartRecords(table) && isGrouped(input);
    const keys = isLarge ? await estimateKeys(db, pinned, groupIds(pipe)) : undefined;
    prepared.push({
      ...input,
      seeks,
      keys,
      sieves: keys !== undefined && (await isWorthSieving(db, input, keys)),
      feeds: feeds && (await prepareInputs(db, model, tableOf(model, pipe.sourceId), feeds)),
    });
  }
  return prepared;
}

async function isWorthSieving(db: Database, { pipe, pinned, attributes }: PipeInput, keys: number): Promise<boolean> {
  const [first] = pipe.sort;
  // The records are read twice, and an expression might not give the same both times.
  const isSteady = conditionsOf(pipe.filter).every(({ expression }) => !expression);
  if (pipe.maxPerGroup === null || groupIds(pipe).length === 0 || !isSteady) return false;
  if (first && byId(attributes, first.attributeId).type === 'trueFalse') return false;
  const forEachKept = pinned.records / keys / pipe.maxPerGroup;
  if (forEachKept < WORTH_SIEVING.wide) return false;
  return forEachKept >= WORTH_SIEVING.narrow || (await estimateWidth(db, pinned)) >= WIDE_BYTES;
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
  const sorts =
    typeInfo(table).merges &&
    inputs.some(({ pipe, keys = 0 }) => isPulled(pipe) && keys >= MANY_KEYS) &&
    !(part && isOneKey(part));
  // Sorting sets in parallel measured a seventh quicker, which PostgreSQL's price for passing a row hides.
  await db.execute(sql`set local enable_nestloop = ${isProduct}; set local enable_mergejoin = off;
    set local enable_hashagg to ${sorts ? false : sql`default`};
    set local max_parallel_workers_per_gather to ${part || sorts ? 0 : sql`default`};
    set local parallel_tuple_cost to ${table.type === 'calculateBySet' ? 0.01 : sql`default`}`);
}
