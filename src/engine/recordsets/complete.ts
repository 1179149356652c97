import type { Database } from '../../platform/database/database.js';
import { join, NOTHING, sql } from '../../platform/sql.js';
import { UID, type Table } from '../model.js';
import { analyze, column, newSegmentId, segmentTable } from '../storage/physical.js';
import { pin, recordsSql } from '../storage/pin.js';
import { idArray } from '../storage/segment.js';
import { lockStoredTable, type StoredTable } from '../storage/stored-table.js';
import { keyAttributes, keyColumns, pinnedKeysSql, requireUniqueKey } from './primary-key.js';
import type { Recordset } from './recordset.entity.js';

/** From this size a recordset keeps the segment that it was built in. */
export const OWN_SEGMENT_RECORDS = 20_000;

/** Fewer records than this leave the shared segment's statistics to autovacuum. */
const WORTH_ANALYZING = 1000;

/** A recordset's records, written apart in a new segment: `_position`, and a column for each attribute. */
export interface Built {
  readonly segmentId: number;
  readonly records: number;
  /** Positions are unique and lie within these, but may have gaps. */
  readonly firstPosition: number;
  readonly lastPosition: number;
  /** Whether it has `_source`. If not, a record's position is also its line or its input's place. */
  readonly hasSource: boolean;
  readonly carriesUids?: true;
}

type Completing = Pick<Recordset, 'id' | 'kind'>;

/** Makes the built records visible when the caller's transaction commits. The caller holds the table's shape. */
export async function completeRecordset(
  db: Database,
  table: Table,
  recordset: Completing,
  built: Built,
): Promise<void> {
  const stored = await lockStoredTable(db, table.id);
  const keyed = stored.shape.key.length > 0 ? await applyKey(db, table, recordset, built) : built;
  const place = keyed.records < OWN_SEGMENT_RECORDS ? moveToShared : keepAsOwn;
  const lastVersion = await place(db, stored, recordset, keyed);
  const versions = sql`int8range(${stored.lastVersion + 1}, ${lastVersion + 1})`;
  await db.execute(sql`
    update millrace.stored_table set last_version = ${lastVersion}, data_version = data_version + 1,
      active_versions = active_versions + multirange(${versions}), active_records = active_records + ${built.records}
    where id = ${table.id};
    update millrace.recordset set status = 'complete', completion = ${stored.dataVersion + 1}, versions = ${versions},
      records = ${built.records}, completed_at = clock_timestamp(), checked_key = ${idArray(stored.shape.key)}
    where id = ${recordset.id}`);
}

/** Checks the primary key, and gives each record the UID that its key had in the recordset that it replaces. */
async function applyKey(db: Database, table: Table, recordset: Completing, built: Built): Promise<Built> {
  const active = await pin(db, table.id, table.defaultDataRange);
  const line = recordset.kind === 'import' ? sql`_position` : sql`null::bigint`;
  const added = sql`select ${keyColumns(table)}, ${line} as _line from ${segmentTable(built.segmentId)}`;
  const addsUp = table.defaultDataRange === 'all';
  await requireUniqueKey(db, table, addsUp ? sql`${added} union all ${pinnedKeysSql(table, active)}` : added);
  if (addsUp || active.records === 0) return built;

  const segmentId = await newSegmentId(db);
  await db.execute(sql`
    create table ${segmentTable(segmentId)} as
    select built.*, previous.${column(UID.id)} as _uid from ${segmentTable(built.segmentId)} built
    left join (${recordsSql(active, [...keyAttributes(table), UID])}) previous using (${keyColumns(table)});
    drop table ${segmentTable(built.segmentId)}`);
  return { ...built, segmentId, carriesUids: true };
}

async function moveToShared(db: Database, stored: StoredTable, recordset: Completing, built: Built): Promise<number> {
  const columns = stored.shape.columns.map(({ id }) => sql`, ${column(id)}`);
  await db.execute(sql`
    insert into ${segmentTable(stored.sharedSegmentId)} (_version, _uid, _source, _recordset, _parent ${join(columns, NOTHING)})
    select _version, ${built.carriesUids ? sql`coalesce(_uid, _version)` : sql`_version`},
      ${built.hasSource ? sql`_source` : sql`_position`}, ${recordset.id}, ${recordset.id} ${join(columns, NOTHING)}
    from (
      select *, ${stored.lastVersion} + row_number() over (order by _position) as _version from ${segmentTable(built.segmentId)}
    ) numbered;
    drop table ${segmentTable(built.segmentId)}`);
  if (built.records >= WORTH_ANALYZING) await analyze(db, stored.sharedSegmentId);
  return stored.lastVersion + built.records;
}

async function keepAsOwn(db: Database, stored: StoredTable, recordset: Completing, built: Built): Promise<number> {
  const offset = stored.lastVersion + 1 - built.firstPosition;
  const lastVersion = built.lastPosition + offset;
  await db.execute(sql`
    insert into millrace.segment (id, table_id, attribute_ids, recordset_id, records, versions, version_offset, carries_uids, has_source)
    values (${built.segmentId}, ${stored.id}, ${idArray(stored.shape.columns.map(({ id }) => id))}, ${recordset.id}, ${built.records},
      int8range(${stored.lastVersion + 1}, ${lastVersion + 1}), ${offset}, ${built.carriesUids ?? false}, ${built.hasSource})`);
  return lastVersion;
}
