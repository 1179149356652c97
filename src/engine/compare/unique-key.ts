import type { Database } from '../../platform/database/database.js';
import { FieldError } from '../../platform/field-error.js';
import { join, sql, type Sql } from '../../platform/sql.js';
import { counted } from '../../platform/wording.js';
import { describeRecord } from '../describe-record.js';
import { overtaken } from '../reading/overtaken.js';
import { column } from '../storage/physical.js';
import { recordsSql } from '../storage/records.js';
import type { Comparison } from './comparison.js';
import type { Kind } from './statement.js';

export interface Tally extends Readonly<Record<Kind, number>> {
  readonly pairs: number;
  /** How many different keys the added and removed records seem to have. */
  readonly unmatchedKeys: number;
}

/** A `Tally` of `found`, a relation as `differencesSql` gives. */
export function tallySql(found: Sql): Sql {
  return sql`select count(*) filter (where kind = 0)::float8 as added, count(*) filter (where kind = 1)::float8 as removed,
    count(*) filter (where kind = 2)::float8 as changed, coalesce(max(pair), 0)::float8 as pairs,
    count(distinct key_hash)::float8 as "unmatchedKeys" from ${found}`;
}

export function requireKey({ table, key }: Comparison): void {
  if (key.length > 0) return;
  throw new FieldError('key', `${table.name} has no primary key. Choose the attributes that identify a record.`);
}

/** Where the key is unique, each record is in just one pair. Only where the tally casts doubt on that are they searched. */
export async function requireUnique(db: Database, comparison: Comparison, tally: Tally): Promise<void> {
  const { table, key, before, after } = comparison;
  const { pairs, added, removed, unmatchedKeys } = tally;
  const addsUp = pairs - added === before.pinned.records && pairs - removed === after.pinned.records;
  if (addsUp && unmatchedKeys === added + removed) return;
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
  if (!addsUp) throw overtaken();
}
