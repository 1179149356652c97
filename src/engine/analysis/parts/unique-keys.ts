import type { Database } from '../../../platform/database/database.js';
import { sql } from '../../../platform/sql.js';
import { byId, isPulled, type Table } from '../../model.js';
import { hashKeys } from '../../recordsets/key-hashes.js';
import type { PipeCount } from '../../recordsets/recordset.entity.js';
import { recordsSql } from '../../storage/records.js';
import { givesOneToAGroup } from '../pipe-attributes.js';
import { unavailable } from '../plan/base.js';
import type { PipeInput } from '../plan/pipe-reader.js';
import type { Plan } from '../plan/plan-table.js';
import { estimateKeys } from '../statistics.js';
import { leastPartRecords } from './choose-parts.js';
import { allOrFirstFailure } from './side-by-side.js';

/**
 * Marks the pipes that seem to have each key once, where the statement would show it if they had not. The table's last
 * run tells best, and failing that the statistics. A wrong guess wastes one attempt.
 */
export async function withGuessedKeys(
  db: Database,
  table: Table,
  { groupedKeys, records, couldJoin }: Plan,
  inputs: readonly PipeInput[],
): Promise<readonly PipeInput[]> {
  const isLarge = ({ pinned }: PipeInput): boolean => pinned.records >= leastPartRecords(table);
  const lookups = records === undefined ? [] : inputs.filter((each) => groupedKeys.has(each.pipe.id) && isLarge(each));
  const merged = couldJoin ? inputs.filter(({ pipe }) => isPulled(pipe)) : [];
  if (lookups.length + merged.length === 0) return inputs;
  const [last] = await db.rows<{ counts: PipeCount[] | null }>(sql`
    select pipe_counts as counts from millrace.recordset
    where table_id = ${table.id} and status = 'complete' and kind = 'run' order by completion desc limit 1`);
  const guessed = new Set<PipeInput>();
  for (const input of [...lookups, ...merged]) {
    const { pipe, pinned } = input;
    const matches = last?.counts?.find(({ pipeId }) => pipeId === pipe.id)?.matches;
    let isLikely = givesOneToAGroup(pipe) || matches?.several === 0;
    for (const id of matches ? [] : (groupedKeys.get(pipe.id) ?? pipe.group))
      isLikely ||= (await estimateKeys(db, pinned, [id], pinned.records)) >= pinned.records;
    if (isLikely) guessed.add(input);
  }
  if (!merged.every((input) => guessed.has(input))) for (const input of merged) guessed.delete(input);
  return guessed.size > 0 ? inputs.map((each) => (guessed.has(each) ? { ...each, unique: 'guessed' } : each)) : inputs;
}

/**
 * Marks the other look-ups whose keys are unique in the transactions' snapshot. Sorting the keys' hashes takes a third
 * of the time that grouping would take in each part.
 */
export async function withProvedKeys(
  transactions: readonly Database[],
  { groupedKeys }: Plan,
  inputs: readonly PipeInput[],
): Promise<PipeInput[]> {
  const marked: PipeInput[] = [];
  for (const input of inputs) {
    const keyIds = input.unique ? undefined : groupedKeys.get(input.pipe.id);
    marked.push(keyIds && (await isUnique(transactions, input, keyIds)) ? { ...input, unique: 'proved' } : input);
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
