import type { Database } from '../../platform/database/database.js';
import { join, sql, type Sql } from '../../platform/sql.js';
import { storageType } from '../../platform/value-type.js';
import { hashSql, indexByHash } from '../changes/hash-index.js';
import { listedSql, WHOLE } from '../changes/listed.js';
import { UID } from '../model.js';
import { column } from '../storage/physical.js';
import type { Pin } from '../storage/pin.js';
import { isSupersededSql, recordsSql, segmentRecordsSql, storedColumn } from '../storage/records.js';
import type { StoredColumn } from '../storage/shape.js';

/** So few records are scanned in about the time that it takes to ask whether they have an index. */
const FEW_RECORDS = 2000;
/** About how many records could be scanned for one probe of one segment's index. */
const PROBE_COST = 10;

/**
 * The pinned records whose `attribute` is one of the `values`, which are of its type. The columns are `_at` (the value's
 * place in the list, from 0), `_place`, `_version`, `_parent`, and one for each of `attributes`.
 */
export async function recordsHavingSql(
  db: Database,
  pinned: Pin,
  attribute: StoredColumn,
  values: readonly string[],
  attributes: readonly StoredColumn[],
): Promise<Sql> {
  const read = [attribute, ...attributes].filter(({ id }, at, all) => all.findIndex((each) => each.id === id) === at);
  const selected = sql`select _at, holder.* from wanted`;
  // While a change of type waits to be published, the column still holds the old one.
  if (storageType(storedColumn(pinned, attribute)).text !== storageType(attribute).text)
    return sql`select 0 as _at, * from (${recordsSql(pinned, read)}) holder where false`;
  const wanted = listedSql(
    [...values.entries()],
    [
      { name: '_at', type: WHOLE, of: ([at]): number => at },
      { name: '_wanted', type: attribute, of: ([, value]): string => value },
    ],
  );
  const matches = sql`holder.${column(attribute.id)} = _wanted`;
  const isWorthProbing = pinned.records > Math.max(FEW_RECORDS, values.length * pinned.segments.length * PROBE_COST);
  const probes = isWorthProbing ? await probesSql(db, pinned, attribute, read) : [];
  // The fences hold the plan to one probe of each index, whatever PostgreSQL guesses about a hash.
  const branches = probes.map(
    (probe) => sql`${selected}, lateral (${probe} offset 0) holder
      where ${matches} and (select true where ${isSupersededSql(pinned, sql`holder._version`)}) is null`,
  );
  const scan = sql`${selected} join (${recordsSql(pinned, read)}) holder on ${matches}`;
  return sql`with wanted as materialized (${wanted}) ${branches.length > 0 ? join(branches, sql` union all `) : scan}`;
}

/** Each finds one segment's versions that may have the value `_wanted`. None where a scan must do. */
async function probesSql(
  db: Database,
  pinned: Pin,
  { id }: StoredColumn,
  read: readonly StoredColumn[],
): Promise<Sql[]> {
  const scanOf = (segment: Pin['segments'][number]): Sql =>
    segmentRecordsSql(pinned, { ...segment, hasSuperseded: false }, read);
  if (id !== UID.id) {
    if (pinned.shape.indexScheme === 'none') return [];
    const test = sql`${hashSql([sql`stored.${column(id)}`])} = ${hashSql([sql`_wanted`])}`;
    return (await indexByHash(db, pinned, [id])).map((segment) => sql`${scanOf(segment)} and ${test}`);
  }
  const ownIds = pinned.segments.flatMap((segment) => (segment.own ? segment.id : []));
  const unindexed = await db.rows(
    sql`select from millrace.segment where id in (${join([0, ...ownIds])}) and not indexed`,
  );
  if (unindexed.length > 0 || pinned.shape.indexScheme === 'none') return [];
  return pinned.segments.flatMap((segment) => {
    const { own } = segment;
    const byUid = sql`${scanOf(segment)} and _uid = _wanted`;
    if (!own) return byUid;
    const byPosition = sql`${scanOf(segment)} and _position = greatest(_wanted, 0) - ${own.offset}`;
    return own.carriesUids ? [byUid, sql`${byPosition} and _uid is null`] : byPosition;
  });
}
