import type { Database } from '../../../platform/database/database.js';
import { join, sql } from '../../../platform/sql.js';
import { hashSql } from '../../changes/hash-index.js';
import { byId } from '../../model.js';
import { column } from '../../storage/physical.js';
import { recordsSql } from '../../storage/records.js';
import type { PipeInput } from '../plan/pipe-reader.js';
import type { Plan } from '../plan/plan-table.js';
import { estimateKeys } from '../tuning.js';

/**
 * Marks the look-ups, of `least` records or more, whose keys are unique. Sorting the keys' hashes takes a third of the
 * time that grouping would take in each part. What it finds holds for `db`'s snapshot.
 */
export async function withUniqueKeys(
  db: Database,
  { groupedKeys }: Plan,
  inputs: readonly PipeInput[],
  least: number,
): Promise<PipeInput[]> {
  const marked: PipeInput[] = [];
  for (const input of inputs) {
    const keyIds = groupedKeys.get(input.pipe.id);
    const isWorthIt = keyIds !== undefined && input.pinned.records >= least;
    marked.push({ ...input, isUnique: isWorthIt && (await isUnique(db, input, keyIds)) });
  }
  return marked;
}

async function isUnique(db: Database, { pinned, attributes }: PipeInput, keyIds: readonly number[]): Promise<boolean> {
  if ((await estimateKeys(db, pinned, keyIds, pinned.records)) < pinned.records / 2) return false;
  const ids = [...new Set(keyIds)];
  const records = recordsSql(
    pinned,
    ids.map((id) => byId(attributes, id)),
  );
  const { found } = await db.row<{ found: boolean }>(sql`
    select count(distinct ${hashSql(ids.map(column))}) = count(*) as found from (${records}) records
    where row(${join(ids.map(column))}) is not null`);
  return found;
}
