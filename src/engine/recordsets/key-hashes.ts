import type { Database } from '../../platform/database/database.js';
import { join, sql, type Sql } from '../../platform/sql.js';
import { isText } from '../../platform/value-type.js';
import { hashSql } from '../changes/hash-index.js';
import { column } from '../storage/physical.js';
import type { StoredColumn } from '../storage/shape.js';

export interface KeyHashes {
  /** It proves that no two whole keys are equal. Two that differ may, very rarely, have one hash. */
  readonly differ: boolean;
  /** Some key has a null in it. */
  readonly hasNulls: boolean;
}

/** Sorting hashes takes a third of the time that grouping keys does. Several connections can each take a share. */
export function hashKeys(
  db: Database,
  key: readonly StoredColumn[],
  records: Sql,
  { share, of } = { share: 0, of: 1 },
): Promise<KeyHashes> {
  const columns = key.map(({ id }) => column(id));
  const isOneText = key.length === 1 && key.every(({ type }) => isText(type));
  const hash = isOneText
    ? sql`hashtextextended(${join(columns)}, 0)`
    : sql`case when num_nulls(${join(columns)}) = 0 then ${hashSql(columns)} end`;
  return db.row(sql`
    select count(distinct hash) = count(hash) as differ, count(hash) < count(*) as "hasNulls"
    from (select ${hash} as hash from (${records}) records offset 0) hashes
    where hash is null or (hash & 65535) % ${of} = ${share}`);
}
