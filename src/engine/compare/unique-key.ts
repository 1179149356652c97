import type { Database } from '../../platform/database/database.js';
import { FieldError } from '../../platform/field-error.js';
import { join, sql, type Sql } from '../../platform/sql.js';
import { counted } from '../../platform/wording.js';
import { allOrFirstFailure } from '../analysis/parts/side-by-side.js';
import { describeRecord } from '../describe-record.js';
import { overtaken } from '../reading/overtaken.js';
import { column } from '../storage/physical.js';
import { recordsSql } from '../storage/records.js';
import type { Comparison } from './comparison.js';
import { keyHashSql, type Share } from './shares.js';
import type { Kind } from './statement.js';

export interface Tally extends Readonly<Record<Kind, number>> {
  /** How many different keys the added and removed records seem to have. */
  readonly unmatchedKeys: number;
}

/** A `Tally` of `found`, a relation as `differencesSql` gives. */
export function tallySql(found: Sql): Sql {
  return sql`select count(*) filter (where kind = 0)::float8 as added, count(*) filter (where kind = 1)::float8 as removed,
    count(*) filter (where kind = 2)::float8 as changed, count(distinct key_hash)::float8 as "unmatchedKeys" from ${found}`;
}

export function sumOf<Name extends string>(parts: readonly Readonly<Record<Name, number>>[], name: Name): number {
  return parts.reduce((sum, part) => sum + part[name], 0);
}

export function requireKey({ table, key }: Comparison): void {
  if (key.length > 0) return;
  throw new FieldError('key', `${table.name} has no primary key. Choose the attributes that identify a record.`);
}

/**
 * Has each share join its records, and refuses a key that is not unique.
 *
 * Hashes first prove it unique on the smaller side, so the join cannot flood. It is then unique on the other too if both
 * sides have as many matched records, and the unmatched keys all differ. Only a doubt leads to a search.
 */
export async function joinUniquely<T extends Tally>(
  comparison: Comparison,
  shares: readonly Share[],
  joinShare: (share: Share) => Promise<T>,
): Promise<T[]> {
  const { key, before, after } = comparison;
  const [{ db }] = shares as [Share];
  const smaller = before.pinned.records < after.pinned.records ? 'before' : 'after';
  const hashed = await allOrFirstFailure(
    shares.map((share) =>
      share.db.row<{ records: number; keys: number }>(sql`
        select count(*)::float8 as records, count(distinct ${keyHashSql(key)})::float8 as keys
        from (${share.records(smaller, key)}) records`),
    ),
  );
  if (sumOf(hashed, 'records') !== comparison[smaller].pinned.records) throw overtaken();
  if (sumOf(hashed, 'keys') !== sumOf(hashed, 'records')) await refuseRepeat(db, comparison);

  const tallies = await allOrFirstFailure(shares.map(joinShare));
  const [added, removed] = [sumOf<Kind>(tallies, 'added'), sumOf<Kind>(tallies, 'removed')];
  const addsUp = before.pinned.records - removed === after.pinned.records - added;
  if (!addsUp || sumOf<keyof Tally>(tallies, 'unmatchedKeys') !== added + removed) await refuseRepeat(db, comparison);
  if (!addsUp) throw overtaken();
  return tallies;
}

async function refuseRepeat(db: Database, { table, key, before, after }: Comparison): Promise<void> {
  const columns = join(key.map(({ id }) => column(id)));
  for (const { pinned, label } of [after, before]) {
    const [[count, ...values] = []] = await db.textRows(sql`
      select count(*), ${columns} from (${recordsSql(pinned, key)}) records
      group by ${columns} having count(*) > 1 order by min(_place) limit 1`);
    if (!count) continue;
    throw new FieldError(
      'key',
      `The key is not unique: ${counted(Number(count), 'record')} of ${table.name} (${label}) have ${describeRecord(key, values)}. Choose attributes that identify one record.`,
    );
  }
}
