import type { Database } from '../../platform/database/database.js';
import { sql, type Sql } from '../../platform/sql.js';

/*
 * `millrace.timeline` has an event for each time that a table's recordsets came into force or left it, and for each time
 * that retention deleted its records. They are written under the table's lock, so their ids are in order whatever the
 * clock does, and the last one up to a moment stands for the table's state then.
 */

/** `recordsetIds` is an array. */
export function noteEventSql(tableId: number, recordsetIds: Sql, inForce: boolean): Sql {
  return sql`insert into millrace.timeline (table_id, recordset_ids, in_force) values (${tableId}, ${recordsetIds}, ${inForce})`;
}

/** `deleted` gives `recordset_id`, `parent_id` and the `by_id` of the recordset that had superseded them, or null. */
export function noteLossSql(tableId: number, deleted: Sql): Sql {
  return sql`with event as (${noteEventSql(tableId, sql`'{}'`, false)} returning id)
    insert into millrace.timeline_loss (table_id, event_id, recordset_id, parent_id, by_id)
    select distinct ${tableId}, event.id, recordset_id, parent_id, by_id from event, (${deleted}) deleted`;
}

/** Where a moment falls among a table's events. Times are as they are stored. */
export interface Turn {
  /** The last event up to it, or 0. */
  readonly eventId: number;
  /** The last moment at which the table stood otherwise, and the next. */
  readonly earlier: string | null;
  readonly later: string | null;
}

export function turnAt(db: Database, tableId: number, moment: string): Promise<Turn> {
  const events = sql`millrace.timeline where table_id = ${tableId}`;
  return db.row<Turn>(sql`
    select coalesce(last.id, 0)::float8 as "eventId", (last.time - interval '1 microsecond')::text as earlier,
      (select time::text from ${events} and id > coalesce(last.id, 0) order by id limit 1) as later
    from (select) one left join (select id, time from ${events} and time <= ${moment} order by id desc limit 1) last on true`);
}

/** The `id` of each recordset that was in force once that event had happened. */
export function inForceSql(tableId: number, eventId: number): Sql {
  return sql`select recordset_id as id from millrace.timeline, unnest(recordset_ids) recordset_id
    where table_id = ${tableId} and id <= ${eventId} group by recordset_id having sum(case when in_force then 1 else -1 end) > 0`;
}

/** The moments on either side of a recordset's completion, or of its last leaving. */
export function momentsAround(
  db: Database,
  { id, tableId }: { readonly id: number; readonly tableId: number },
  event: 'completion' | 'leaving',
): Promise<{ before: string; after: string }> {
  const isCompletion = event === 'completion';
  return db.row(sql`
    select (time - interval '1 microsecond')::text as before, time::text as after from millrace.timeline
    where table_id = ${tableId} and ${id} = any (recordset_ids) and in_force = ${isCompletion}
    order by id ${isCompletion ? sql`asc` : sql`desc`} limit 1`);
}
