import type { Database } from '../../platform/database/database.js';
import { join, sql, type Sql } from '../../platform/sql.js';
import { noteEventSql } from '../as-of/timeline.js';
import { idArray } from '../storage/segment.js';

/** What a recordset does to one family once it is in force. */
export interface Effect {
  readonly parentId: number;
  /** How many it adds, DELETE markers included. */
  readonly records: number;
  /** The change in the number that are active. */
  readonly active: number;
}

/** `versions` is the recordset's range. */
export function noteEffectsSql(tableId: number, recordsetId: number, versions: Sql, effects: readonly Effect[]): Sql {
  const noted = effects.map(
    ({ parentId, records, active }) => sql`(${recordsetId}, ${parentId}, ${records}, ${active})`,
  );
  const grown = effects.filter(({ parentId, records }) => records > 0 || Math.abs(parentId) === recordsetId);
  const statements = [
    noted.length > 0 &&
      sql`insert into millrace.effect (recordset_id, parent_id, records, active_records) values ${join(noted)}`,
    grown.length > 0 &&
      sql`insert into millrace.family (parent_id, table_id, span)
        values ${join(grown.map(({ parentId }) => sql`(${parentId}, ${tableId}, ${versions})`))}
        on conflict (parent_id) do update set span = range_merge(family.span, excluded.span)`,
    grown.some(({ parentId }) => parentId < 0) &&
      sql`update millrace.stored_table set loose_span = range_merge(loose_span, ${versions}) where id = ${tableId}`,
  ];
  return join(statements.filter(Boolean), sql`;\n`);
}

/**
 * Puts recordsets in force, or takes them out, with what they supersede: the table's active versions, counts and
 * fingerprints follow. The caller holds the table's lock, sets their statuses, and gives only those not yet so.
 */
export function setInForceSql(tableId: number, recordsetIds: readonly number[], inForce: boolean): Sql {
  const [ids, sign] = [idArray(recordsetIds), inForce ? 1 : -1];
  // Applying the same hash twice undoes it, so a change that is rolled back leaves a fingerprint as it was.
  const hash = sql`hashint8extended((recordset_id::bigint << 32) + parent_id, 0)`;
  const counted = (family: Sql): Sql => sql`case when ${family}.in_force then ${family}.active_records else 0 end`;
  return sql`
    with event as (${noteEventSql(tableId, ids, inForce)}), change as (
      select parent_id, ${sign} * sum(records) as records, ${sign} * sum(active_records) as active,
        bool_or(recordset_id = abs(parent_id)) as is_own, bit_xor(${hash}) as hash,
        coalesce(bit_xor(${hash}) filter (where recordset_id <> abs(parent_id)), 0) as amendments
      from millrace.effect where recordset_id = any (${ids}) group by parent_id
    ), changed as (
      update millrace.family set records = old.records + change.records, active_records = old.active_records + change.active,
        amendments = old.amendments # change.amendments, in_force = case when is_own then ${inForce} else old.in_force end
      from change join millrace.family old using (parent_id) where family.parent_id = old.parent_id
      returning family.parent_id, change.hash, ${counted(sql`family`)} - ${counted(sql`old`)} as active
    ), total as (
      select coalesce(sum(active), 0) as active, coalesce(sum(active) filter (where parent_id < 0), 0) as loose,
        coalesce(bit_xor(hash) filter (where parent_id < 0), 0) as loose_hash from changed
    )
    update millrace.stored_table set data_version = data_version + 1, active_records = active_records + total.active,
      loose_records = loose_records + total.loose, loose_amendments = loose_amendments # total.loose_hash,
      active_versions = active_versions ${inForce ? sql`+` : sql`-`}
        (select coalesce(range_agg(versions), '{}') from millrace.recordset where id = any (${ids}))
    from total where id = ${tableId}`;
}

/** For a change made in place, which no recordset stands for: whatever has read these families is then out of date. */
export async function touchFamilies(db: Database, tableId: number, parentIds: readonly number[]): Promise<void> {
  const fresh = sql`(random() * 9e18)::bigint`;
  await db.execute(sql`
    update millrace.family set amendments = amendments # ${fresh} where parent_id = any (${idArray(parentIds)});
    update millrace.stored_table set data_version = data_version + 1, amendments = amendments # ${fresh},
      retraceable_since = data_version, loose_amendments = loose_amendments # ${parentIds.some((id) => id < 0) ? fresh : 0}
    where id = ${tableId}`);
}
