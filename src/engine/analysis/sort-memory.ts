import type { Database } from '../../platform/database/database.js';
import { sql } from '../../platform/sql.js';
import type { Table } from '../model.js';
import { readProperties, WORKING_MEMORY } from '../storage/properties.js';
import type { Plan } from './plan/plan-table.js';

/** About what a record takes in a sort, besides its values, and what each of those takes. */
const BYTES = { record: 64, value: 24 };
/** Fewer records than this fit the processor's caches anyway. */
const MANY_RECORDS = 100_000;
/** What PostgreSQL needs for each run that it merges. */
const RUN_KILOBYTES = 300;
const KILOBYTES = { least: 64, most: 2 ** 21 - 1 };
const MOST_HASH_MULTIPLIER = 1000;

/**
 * Does `work` with the memory that suits a sort of so many records. Runs that fit the processor's caches, merged from a
 * temporary file, take a fifth less time than one sort in memory. So it is the least that merges them in one pass, and
 * hash tables keep what they had. `db` is a transaction.
 */
export async function withSortMemory<T>(
  db: Database,
  { table, plan, records }: { table: Table; plan: Plan; records: number },
  work: () => Promise<T>,
): Promise<T> {
  const kilobytesOf = (count: number): number =>
    (count * (BYTES.record + BYTES.value * table.attributes.length)) / 1024;
  const within = (kilobytes: number): number =>
    Math.min(Math.max(Math.ceil(kilobytes), KILOBYTES.least), KILOBYTES.most);
  const isChosen = readProperties(table.advancedProperties ?? '').has(WORKING_MEMORY);
  if (table.inMemoryCacheSize !== null) {
    await db.execute(sql`set local work_mem = ${within(kilobytesOf(table.inMemoryCacheSize))}`);
  } else if (records >= MANY_RECORDS && !isChosen && !plan.readsByPosition) {
    const kilobytes = within(Math.sqrt(kilobytesOf(records) * RUN_KILOBYTES));
    await db.execute(sql`
      select set_config('work_mem', ${String(kilobytes)}, true), set_config('hash_mem_multiplier',
        least(times * current_setting('hash_mem_multiplier')::float8, ${MOST_HASH_MULTIPLIER})::text, true)
      from (select pg_size_bytes(current_setting('work_mem'))::float8 / 1024 / ${kilobytes} as times offset 0) usual
      where times > 1`);
  } else return work();
  const result = await work();
  await db.execute(sql`set local work_mem to default; set local hash_mem_multiplier to default`);
  return result;
}
