import type { Database } from '../../platform/database/database.js';
import { join, sql, type Sql } from '../../platform/sql.js';
import { isText } from '../../platform/value-type.js';
import { connectionsAllowed } from '../analysis/parts/choose-parts.js';
import { allOrFirstFailure, sideBySide } from '../analysis/parts/side-by-side.js';
import { hashSql } from '../changes/hash-index.js';
import type { Attribute } from '../model.js';
import { refuseIfOvertaken } from '../reading/overtaken.js';
import { column } from '../storage/physical.js';
import { recordsSql } from '../storage/records.js';
import type { Comparison } from './comparison.js';

/** Each share scans every record, so more would gain little. */
const MOST_SHARES = 4;
const RECORDS_PER_SHARE = 20_000;

export type SideName = 'before' | 'after';

/** A transaction that takes some of the keys. Equal keys are in one share, whichever side they are on. */
export interface Share {
  readonly db: Database;
  readonly records: (side: SideName, attributes: readonly Attribute[]) => Sql;
}

/** PostgreSQL does a full join in one process, so a large one is shared among connections that see the same moment. */
export async function inShares<T extends object>(
  comparison: Comparison,
  work: (shares: readonly Share[]) => Promise<T>,
  most = MOST_SHARES,
): Promise<T> {
  const { context, table, before, after } = comparison;
  const perform = async (transactions: readonly Database[]): Promise<T> => {
    await allOrFirstFailure(transactions.map((db) => db.execute(settingsSql(transactions.length))));
    return work(transactions.map((db, at) => shareOf(comparison, db, at, transactions.length)));
  };
  const worthwhile = Math.min(most, Math.floor((before.pinned.records + after.pinned.records) / RECORDS_PER_SHARE));
  const mayShare = worthwhile > 1 && !context.db.manager.queryRunner;
  const count = mayShare ? Math.min(worthwhile, await connectionsAllowed(context.db, table)) : 1;
  return sideBySide(context.db, count, perform)
    .then((result) => result ?? context.db.snapshot((db) => perform([db])))
    .catch(refuseIfOvertaken);
}

/** Equal keys have equal hashes, null included. */
export function keyHashSql(key: readonly Attribute[], value: (id: number) => Sql = column): Sql {
  const values = key.map(({ id }) => value(id));
  const isOneText = key.length === 1 && key.every(({ type }) => isText(type));
  return isOneText ? sql`hashtextextended(coalesce(${join(values)}, ''), 0)` : hashSql(values);
}

function shareOf(comparison: Comparison, db: Database, at: number, of: number): Share {
  // The join's buckets go by the low bits. Left bare, the condition would be guessed to keep very few records.
  const isOurs = of === 1 || sql`coalesce((${keyHashSql(comparison.key)} >> 40 & 65535) % ${of} = ${at}, false)`;
  return {
    db,
    records: (side, attributes) =>
      sql`select * from (${recordsSql(comparison[side].pinned, attributes)}) records where ${isOurs}`,
  };
}

/** PostgreSQL has no statistics for the join's expressions, and on its guess it would sort them. */
function settingsSql(shares: number): Sql {
  return sql`set local enable_mergejoin = off; set local enable_nestloop = off;
    set local max_parallel_workers_per_gather to ${shares > 1 ? 0 : sql`default`}`;
}
