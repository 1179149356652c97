import type { TextRow } from '../../platform/database/database.js';
import { sql, type Sql } from '../../platform/sql.js';
import type { Reading } from './reading.js';

/** So many records are counted in a few milliseconds. */
const FEW_RECORDS = 20_000;

/** How many groups, or else records, the screen has. */
export async function countRows(reading: Reading): Promise<number> {
  if (isWhole(reading)) return reading.pinned.records;
  return Number((await reading.remembered(countSql(reading)))[0]?.[0]);
}

/** Null where counting would hold back the rows. */
export async function quickCount(reading: Reading): Promise<number | null> {
  if (isWhole(reading) || reading.pinned.records <= FEW_RECORDS) return countRows(reading);
  const known = reading.memory.get<TextRow[]>(reading.keyOf(countSql(reading)));
  return known ? Number(known[0]?.[0]) : null;
}

function isWhole({ grouped, relation }: Reading): boolean {
  return !grouped && !relation.isFiltered;
}

function countSql(reading: Reading): Sql {
  return sql`select count(*) from (${reading.rowsWith([])}) counted`;
}
