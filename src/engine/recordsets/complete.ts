import type { Database } from '../../platform/database/database.js';
import { join, NOTHING, sql, type Sql } from '../../platform/sql.js';
import { adoptKept, carryKept, followKept, keptAttributes } from '../changes/kept.js';
import type { Table } from '../model.js';
import { claimSql } from '../storage/discard.js';
import { analyze, column, newSegmentId, segmentTable } from '../storage/physical.js';
import { pin, type Pin } from '../storage/pin.js';
import { withProperties } from '../storage/properties.js';
import { idArray } from '../storage/segment.js';
import { lockStoredTable, type StoredTable } from '../storage/stored-table.js';
import { letGo, wholeOf, type Built, type Whole } from './built.js';
import { noteEffectsSql, setInForceSql } from './in-force.js';
import { keyColumns, pinnedKeysSql, requireUniqueKey } from './primary-key.js';
import type { Recordset } from './recordset.entity.js';
import { requireStillActive, supersedeSql } from './supersede.js';
import { predecessor, withUidsSql } from './uids.js';

/** From this size a recordset keeps the segment that it was built in. */
export const OWN_SEGMENT_RECORDS = 20_000;

/** Fewer records than this leave the shared segment's statistics to autovacuum. */
export const WORTH_ANALYZING = 1000;

export interface Completing extends Pick<Recordset, 'id' | 'kind' | 'toDate'> {
  /** The complete recordset that this one is swapped in for. */
  readonly replacesId?: number | null;
}

/** Makes the built records visible when the caller's transaction commits. The caller holds the table's shape. */
export function completeRecordset(
  db: Database,
  table: Table,
  recordset: Completing,
  ...parts: readonly [Built, ...Built[]]
): Promise<void> {
  return withProperties(db, table, () => complete(db, table, recordset, parts));
}

async function complete(
  db: Database,
  table: Table,
  recordset: Completing,
  parts: readonly [Built, ...Built[]],
): Promise<void> {
  const stored = await lockStoredTable(db, table.id);
  const built = wholeOf(stored.shape.columns, ...parts);
  const hasKey = stored.shape.key.length > 0;
  const before = await predecessor(db, table, recordset.replacesId);
  await followKept(db, table, stored);
  if (before) await adoptKept(db, table, stored, before);
  if (recordset.replacesId) await swapOut(db, table, recordset.replacesId, recordset.id);
  if (hasKey && !built.supersedes) await requireNewKeys(db, table, recordset, built);
  const keyed = before && !built.supersedes ? await carryUids(db, table, stored, before, built) : built;
  for (const { segmentId } of keyed.parts) await carryKept(db, table, segmentTable(segmentId));
  const isSmall = keyed.records < (table.storageType === 'partitioned' ? 1 : OWN_SEGMENT_RECORDS);
  const version = isSmall
    ? sql`${stored.lastVersion} + row_number() over (order by _position)`
    : sql`_position + ${offsetOf(stored, keyed)}`;
  const numbered = sql`select *, ${version} as _version from ${keyed.relation}`;
  const { markers, lost } = keyed.supersedes ? await supersede(db, table, numbered) : { markers: 0, lost: [] };
  const lastVersion = await (isSmall ? moveToShared : keepAsOwn)(db, stored, recordset, keyed, numbered);
  const { records } = built;
  const versions = sql`int8range(${stored.lastVersion + 1}, ${lastVersion + 1})`;
  const effects = [
    { parentId: recordset.id, records, active: records - markers },
    ...lost.map(({ parentId, count }) => ({ parentId, records: 0, active: -count })),
  ];
  const marking = sql`
    ${markCompleteSql(stored, recordset.id, { lastVersion, records, markers, orderedAt: orderOf(table, recordset) })};
    ${noteEffectsSql(table.id, recordset.id, versions, effects)};
    ${setInForceSql(table.id, [recordset.id], true)}`;
  await (lost.length > 0 ? db.execute(marking) : db.prepared(marking));
  if (recordset.kind === 'import' && keptAttributes(table).length > 0)
    await adoptKept(db, table, stored, await pin(db, table.id, { parentIds: [recordset.id], loose: false }));
  if (hasKey && built.supersedes)
    await requireUniqueKey(db, table, pinnedKeysSql(table, await pin(db, table.id, 'all')));
}

interface Completion extends Pick<Recordset, 'records' | 'markers'> {
  readonly lastVersion: number;
  readonly orderedAt: Sql;
}

export function markCompleteSql(stored: StoredTable, recordsetId: number, completion: Completion): Sql {
  const { lastVersion, records, markers, orderedAt } = completion;
  return sql`
    update millrace.stored_table set last_version = ${lastVersion} where id = ${stored.id};
    update millrace.recordset set status = 'complete', completion = ${stored.dataVersion + 1},
      versions = int8range(${stored.lastVersion + 1}, ${lastVersion + 1}), records = ${records}, markers = ${markers},
      completed_at = clock_timestamp(), ordered_at = ${orderedAt}
    where id = ${recordsetId}`;
}

function orderOf(table: Table, { kind, toDate, replacesId }: Completing): Sql {
  if (replacesId) return sql`(select ordered_at from millrace.recordset where id = ${replacesId})`;
  if (kind === 'run' && table.period !== 'transactional') return sql`${toDate.toISOString()}::timestamptz`;
  // The clock can be set back.
  return sql`greatest(clock_timestamp(), (select max(ordered_at) + '1 microsecond' from millrace.recordset
    where table_id = ${table.id} and status = 'complete' and ordered_at is not null))`;
}

async function swapOut(db: Database, table: Table, oldId: number, newId: number): Promise<void> {
  const swapped = await db.execute(sql`
    update millrace.recordset set status = 'rolledBack', replaced_by = ${newId}, rolled_back_at = clock_timestamp()
    where id = ${oldId} and status = 'complete'`);
  if (swapped > 0) await db.execute(setInForceSql(table.id, [oldId], false));
}

async function requireNewKeys(db: Database, table: Table, recordset: Completing, built: Whole): Promise<void> {
  const staying = await pin(db, table.id, table.defaultDataRange === 'all' ? 'all' : { parentIds: [], loose: true });
  const line = recordset.kind === 'import' ? sql`_position` : sql`null::bigint`;
  const added = sql`select ${keyColumns(table)}, ${line} as _line from ${built.relation}`;
  await requireUniqueKey(
    db,
    table,
    staying.records > 0 ? sql`${added} union all ${pinnedKeysSql(table, staying)}` : added,
  );
}

/** A run has joined them in already, unless the table has been written to since it began. */
async function carryUids(db: Database, table: Table, stored: StoredTable, before: Pin, built: Whole): Promise<Whole> {
  if (built.uidsAt === undefined ? before.records === 0 : built.uidsAt === before.dataVersion) return built;
  const segmentId = await newSegmentId(db);
  const { records, firstPosition, lastPosition, hasSource } = built;
  const columns = [
    sql`_position`,
    ...(hasSource ? [sql`_source`] : []),
    ...stored.shape.columns.map(({ id }) => column(id)),
  ];
  await db.execute(sql`create table ${segmentTable(segmentId)} as
    ${withUidsSql(table, sql`select ${join(columns)} from ${built.relation}`, before)}`);
  await letGo(db, built.parts);
  return wholeOf([], { segmentId, records, firstPosition, lastPosition, hasSource, carriesUids: true });
}

/** Gives the number of DELETE markers, and how many active records each family has lost. */
async function supersede(
  db: Database,
  table: Table,
  numbered: Sql,
): Promise<{ markers: number; lost: { parentId: number; count: number }[] }> {
  const replaced = sql`select unnest(_replaces) as version, unnest(_parents) as parent, _version from (${numbered}) numbered`;
  await requireStillActive(db, table, replaced);
  const pairs = sql`select version, by_version from replaced union all select _version, _version from markers`;
  return db.row(sql`
    with replaced as (
      select version, min(parent) as parent, min(_version) as by_version
      from (${replaced}) each
      group by version order by version
    ), markers as (select _version from (${numbered}) numbered where _deletes), written as (${supersedeSql(table.id, pairs)})
    select (select count(*)::integer from markers) as markers,
      array(select json_build_object('parentId', parent, 'count', count(*)) from replaced group by parent) as lost`);
}

function offsetOf(stored: StoredTable, built: Whole): number {
  return stored.lastVersion + 1 - built.firstPosition;
}

async function moveToShared(
  db: Database,
  stored: StoredTable,
  recordset: Completing,
  built: Whole,
  numbered: Sql,
): Promise<number> {
  const columns = join(
    stored.shape.columns.map(({ id }) => sql`, ${column(id)}`),
    NOTHING,
  );
  await db.execute(sql`
    insert into ${segmentTable(stored.sharedSegmentId)} (_version, _place, _uid, _source, _recordset, _parent ${columns})
    select _version, _version, ${built.carriesUids ? sql`coalesce(_uid, _version)` : sql`_version`},
      ${built.hasSource ? sql`_source` : sql`_position`}, ${recordset.id}, ${recordset.id} ${columns}
    from (${numbered}) numbered`);
  await letGo(db, built.parts);
  if (built.records >= WORTH_ANALYZING) await analyze(db, stored.sharedSegmentId);
  return stored.lastVersion + built.records;
}

async function keepAsOwn(db: Database, stored: StoredTable, recordset: Completing, built: Whole): Promise<number> {
  const attributeIds = idArray(stored.shape.columns.map(({ id }) => id));
  // One with no records would be scanned for nothing, and retention would never find it emptied.
  await letGo(
    db,
    built.parts.filter(({ records }) => records === 0),
  );
  for (const part of built.parts.filter(({ records }) => records > 0)) {
    const { segmentId, records, firstPosition, lastPosition, carriesUids = false, hasSource } = part;
    const offset = offsetOf(stored, built) + part.shift;
    if (part.supersedes)
      await db.execute(sql`alter table ${segmentTable(segmentId)} drop _replaces, drop _parents, drop _deletes`);
    if (part.isCommitted) await db.execute(claimSql(segmentId));
    await db.execute(sql`
      insert into millrace.segment (id, table_id, attribute_ids, recordset_id, records, versions, version_offset, carries_uids, has_source)
      values (${segmentId}, ${stored.id}, ${attributeIds}, ${recordset.id}, ${records},
        int8range(${firstPosition + offset}, ${lastPosition + offset + 1}), ${offset}, ${carriesUids}, ${hasSource})`);
  }
  return built.lastPosition + offsetOf(stored, built);
}
