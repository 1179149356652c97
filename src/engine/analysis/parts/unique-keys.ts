import type { Database } from '../../../platform/database/database.js';
import { byId } from '../../model.js';
import { hashKeys } from '../../recordsets/key-hashes.js';
import { recordsSql } from '../../storage/records.js';
import { unavailable } from '../plan/base.js';
import type { PipeInput } from '../plan/pipe-reader.js';
import type { Plan } from '../plan/plan-table.js';
import { estimateKeys } from '../tuning.js';
import { allOrFirstFailure } from './side-by-side.js';

/**
 * Marks the look-ups, of `least` records or more, whose keys are unique. Sorting the keys' hashes takes a third of the
 * time that grouping would take in each part. What it finds holds for the transactions' snapshot.
 */
export async function withUniqueKeys(
  transactions: readonly Database[],
  { groupedKeys }: Plan,
  inputs: readonly PipeInput[],
  least: number,
): Promise<PipeInput[]> {
  const marked: PipeInput[] = [];
  for (const input of inputs) {
    const keyIds = groupedKeys.get(input.pipe.id);
    const isWorthIt = keyIds !== undefined && input.pinned.records >= least;
    marked.push({ ...input, isUnique: isWorthIt && (await isUnique(transactions, input, keyIds)) });
  }
  return marked;
}

async function isUnique(
  transactions: readonly Database[],
  { pinned, attributes }: PipeInput,
  keyIds: readonly number[],
): Promise<boolean> {
  const [db = unavailable()] = transactions;
  if ((await estimateKeys(db, pinned, keyIds, pinned.records)) < pinned.records / 2) return false;
  const key = [...new Set(keyIds)].map((id) => byId(attributes, id));
  const shares = transactions.map((each, share) =>
    hashKeys(each, key, recordsSql(pinned, key), { share, of: transactions.length }),
  );
  return (await allOrFirstFailure(shares)).every(({ differ }) => differ);
}
