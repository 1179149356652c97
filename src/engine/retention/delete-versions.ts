import type { Database } from '../../platform/database/database.js';
import { sql, type Sql } from '../../platform/sql.js';
import { noteLossSql } from '../as-of/timeline.js';
import { loseRollbacksSql } from '../rollback/ledger.js';
import { discardSegmentsSql } from '../storage/discard.js';
import { segmentTable } from '../storage/physical.js';
import { idArray, versionSql, type Segment } from '../storage/segment.js';

/**
 * Deletes the versions in `doomed`, a table in the form of `Doomed.relation`, and keeps every stored count right.
 * Their numbers stay in force, so that what they superseded stays superseded. The caller holds the table's locks.
 */
export async function deleteVersions(
  db: Database,
  tableId: number,
  segments: readonly Segment[],
  doomed: Sql,
): Promise<void> {
  await db.execute(sql`
    ${adjustCountsSql(tableId, doomed)};
    ${noteLostHistorySql(tableId, doomed)};
    ${noteLossSql(tableId, lossesSql(tableId, doomed))};
    delete from millrace.supersession s using ${doomed} doomed where s.table_id = ${tableId} and s.version = doomed.version`);
  const losses = await db.rows<{ id: number; records: number }>(
    sql`select segment_id as id, sum(records)::float8 as records from ${doomed} group by segment_id`,
  );
  for (const segment of segments) {
    const lost = losses.find(({ id }) => id === segment.id)?.records;
    if (lost === undefined) continue;
    await db.execute(
      lost === segment.own?.records
        ? discardSegmentsSql(sql`id = ${segment.id}`)
        : sql`delete from ${segmentTable(segment.id)} using ${doomed} doomed
            where doomed.segment_id = ${segment.id} and doomed.version = ${versionSql(segment)};
          update millrace.segment set records = records - ${lost} where id = ${segment.id}`,
    );
  }
}

/** Leaves a tombstone for each of these runs and imports that has nothing left, and for its manual changes. */
export async function markDeleted(db: Database, recordsetIds: readonly number[]): Promise<void> {
  const amending = sql`select recordset_id from millrace.effect where parent_id = any (${idArray(recordsetIds)})`;
  const gone = sql`select id from millrace.recordset where id = any (${idArray(recordsetIds)}) and deleted_at is not null`;
  await db.execute(sql`
    update millrace.recordset r set deleted_at = clock_timestamp()
    where id = any (${idArray(recordsetIds)}) and status = 'complete' and records = 0
      and not exists (select from millrace.family where parent_id = r.id and records > 0);
    update millrace.recordset r set deleted_at = clock_timestamp()
    where id in (${amending}) and kind = 'manual' and status = 'complete' and records = 0 and deleted_at is null
      and not exists (select from millrace.effect left join millrace.family f using (parent_id)
        where recordset_id = r.id and f.records > 0);
    ${loseRollbacksSql(sql`select recordset_id from millrace.effect where parent_id in (${gone})`, 'retention')}`);
}

/** A relation of one row, with which `holder` finds the recordset that a `by_version` is in. */
function boundsSql(tableId: number): Sql {
  return sql`select array_agg(lower(versions) order by versions) as firsts, array_agg(id order by versions) as ids
    from millrace.recordset where table_id = ${tableId} and not isempty(versions)`;
}

const holder = (byVersion: Sql): Sql =>
  sql`(select ids from bounds)[width_bucket(${byVersion}, (select firsts from bounds))]`;

/** Each effect becomes what it would have been had the deleted versions never existed, so a rollback can still subtract it. */
function adjustCountsSql(tableId: number, doomed: Sql): Sql {
  return sql`
    with bounds as materialized (${boundsSql(tableId)}), tally as (
      select recordset_id, parent_id, ${holder(sql`by_version`)} as by_id, (by_version = version) is true as is_marker,
        sum(records) as records
      from ${doomed} group by 1, 2, 3, 4
    ), effects as (
      update millrace.effect e set records = e.records - less.records, active_records = e.active_records - less.active
      from (
        select recordset_id, parent_id, sum(records) as records, sum(active) as active from (
          select recordset_id, parent_id, records, case when is_marker then 0 else records end as active from tally
          union all select by_id, parent_id, 0, -records from tally where by_id is not null and not is_marker
        ) each group by 1, 2
      ) less where (e.recordset_id, e.parent_id) = (less.recordset_id, less.parent_id)
    ), recordsets as (
      update millrace.recordset r set records = r.records - less.records, markers = r.markers - less.markers,
        deleted_records = r.deleted_records + less.records
      from (
        select recordset_id, sum(records) as records, coalesce(sum(records) filter (where is_marker), 0) as markers
        from tally group by 1
      ) less where r.id = less.recordset_id
    ), families as (
      update millrace.family f set records = f.records - less.records, active_records = f.active_records - less.active,
        deleted_records = f.deleted_records + less.active
      from (
        select parent_id, sum(records) as records, coalesce(sum(records) filter (where by_id is null), 0) as active
        from tally group by 1
      ) less where f.parent_id = less.parent_id returning f.in_force, less.active
    )
    update millrace.stored_table set data_version = data_version + 1, amendments = amendments # (random() * 9e18)::bigint,
      active_records = active_records - (select coalesce(sum(active), 0) from families where in_force)
    where id = ${tableId}`;
}

function lossesSql(tableId: number, doomed: Sql): Sql {
  return sql`with bounds as materialized (${boundsSql(tableId)})
    select recordset_id, parent_id, ${holder(sql`by_version`)} as by_id from ${doomed}`;
}

function noteLostHistorySql(tableId: number, doomed: Sql): Sql {
  return sql`
    with bounds as materialized (${boundsSql(tableId)}), pairs as (
      select distinct doomed.recordset_id, ${holder(sql`s.by_version`)} as by_id
      from ${doomed} doomed join millrace.supersession s on s.table_id = ${tableId} and s.version = doomed.version
    ), noted as (
      insert into millrace.deleted_history select * from pairs where by_id <> recordset_id on conflict do nothing
    ) ${loseRollbacksSql(sql`select by_id from pairs`, 'retention')}`;
}
