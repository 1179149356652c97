import { logsMessages } from '../../../expression/index.js';
import type { Database } from '../../../platform/database/database.js';
import { join, sql } from '../../../platform/sql.js';
import { storageType } from '../../../platform/value-type.js';
import { byId, isPulled, type Table } from '../../model.js';
import { segmentTable } from '../../storage/physical.js';
import { PARALLEL_WORKERS, PART_RECORDS, readProperties } from '../../storage/properties.js';
import { storedColumn } from '../../storage/records.js';
import { valueSql } from '../../storage/segment.js';
import { allExpressions, nodesIn, type CheckedTable } from '../checked-table.js';
import { keepsEach } from '../pipe-attributes.js';
import { type Boundary, type Part, type SplitBy, splitKey } from '../plan/part.js';
import type { Plan } from '../plan/plan-table.js';
import { placesOf, pulledRecords, type PipeInput } from '../plan/pipe-reader.js';

/** With fewer input records than this in a part, the further connection costs more than it saves. */
const USUAL_PART_RECORDS = 40_000;
/** Whole pages are sampled, and their keys may be alike, so it takes this many to find even shares. */
const SAMPLED_RECORDS = 12_000;
/** A key with this share of the records is dominant. */
const DOMINANT = 0.25;

export function leastPartRecords(table: Table): number {
  return readProperties(table.advancedProperties ?? '').get(PART_RECORDS) ?? USUAL_PART_RECORDS;
}

/** The most parts that the input is worth. It is 1 where the work must be done in order, or within one transaction. */
export function partsWorthwhile(checked: CheckedTable, inputs: readonly PipeInput[]): number {
  const { table } = checked;
  const records = pulledRecords(inputs);
  const least = leastPartRecords(table);
  if (records < 2 * least) return 1;
  const expressions = allExpressions(checked);
  const isInOrder =
    table.inputMultiplier !== null ||
    table.allowPartialSetProcessing ||
    expressions.some(({ sequenceIds }) => sequenceIds.length > 0) ||
    nodesIn(expressions).some(logsMessages);
  const readsFew = table.supersedePipeId !== null || inputs.some(({ pipe }) => pipe.strategy === 'directed');
  return isInOrder || readsFew ? 1 : Math.floor(records / least);
}

/** Each part scans the whole input, whereas PostgreSQL's workers divide the scan, and have few totals to put together. */
export function hasFewTotals(table: Table, { onlyTotals }: Plan, inputs: readonly PipeInput[]): boolean {
  const few = leastPartRecords(table) / 10;
  return onlyTotals && inputs.every(({ pipe, keys = few }) => isPulled(pipe) && keepsEach(pipe) && keys < few);
}

/**
 * As many as PostgreSQL would start workers for one statement, which is all that is known of its cores. They leave the
 * last quarter of its connections to others.
 */
export async function connectionsAllowed(db: Database, table: Table): Promise<number> {
  const { workers, spare } = await db.row<{ workers: number; spare: number }>(sql`
    select current_setting('max_parallel_workers_per_gather')::integer as workers,
      (current_setting('max_connections')::integer * 3 / 4 - sum(numbackends))::integer as spare from pg_stat_database`);
  const own = readProperties(table.advancedProperties ?? '').get(PARALLEL_WORKERS);
  return Math.min(own === undefined ? workers : own + 1, spare);
}

/** Ranges that between them hold all the pull pipes' records: `count` of about one size, and one for a dominant key. */
export async function chooseParts(
  db: Database,
  by: SplitBy,
  inputs: readonly PipeInput[],
  count: number,
): Promise<Part[]> {
  const pulled = inputs.filter(({ pipe }) => isPulled(pipe));
  const descends = by === 'key' && pulled.some(({ pipe }) => splitKey(pipe).descending);
  const bounds =
    by === 'place'
      ? placeBounds(pulled, count).map((each) => ({ value: sql`${each}`, isAfter: false }))
      : await keyBounds(db, pulled, count, descends);
  return [undefined, ...bounds].map((from, at) => ({ by, descends, from, until: bounds[at] }));
}

/** The first place of each part but the first. */
export function placeBounds(pulled: readonly PipeInput[], count: number): number[] {
  const places = pulled.reduce((sum, input) => sum + placesOf(input), 0);
  return shares(count).map((share) => 1 + Math.round(share * places));
}

/** The sample need not be of the pinned records alone: any bounds give the same result. */
async function keyBounds(
  db: Database,
  pulled: readonly PipeInput[],
  count: number,
  descends: boolean,
): Promise<Boundary[]> {
  const records = pulledRecords(pulled);
  const percent = Math.min(100, (100 * SAMPLED_RECORDS) / records);
  const keys = pulled.map(({ pipe, pinned, attributes }) => ({
    key: storedColumn(pinned, byId(attributes, splitKey(pipe).attributeId)),
    segments: [...new Map(pinned.segments.map((segment) => [segment.id, segment])).values()],
  }));
  const samples = keys.flatMap(({ key, segments }) =>
    segments.map(
      (segment) =>
        sql`select ${valueSql(segment, key)} as key from ${segmentTable(segment.id)} tablesample system (${percent}) repeatable (0)`,
    ),
  );
  const rows = await db.textRows(sql`
    with sample as materialized (${join(samples, sql` union all `)}), marks as (
      select unnest(percentile_disc(array[${join(shares(count))}]::float8[]) within group (order by key)) as key, 0 as dominates
      from sample
      union all
      select key, 1 from sample where key is not null group by key having count(*) >= ${DOMINANT} * (select count(*) from sample)
    ) select key, max(dominates) from marks group by key order by key`);
  // Only an Integer has two SQL types.
  const [type, ...others] = new Map(keys.map(({ key }) => [storageType(key).text, storageType(key)])).values();
  return (descends ? rows.reverse() : rows).flatMap(([bound = null, dominates]) => {
    const value = sql`${bound}::${type && others.length === 0 ? type : sql`numeric`}`;
    return (dominates === '1' ? [false, true] : [false]).map((isAfter) => ({ value, isAfter }));
  });
}

function shares(count: number): number[] {
  return Array.from({ length: count - 1 }, (_, at) => (at + 1) / count);
}
