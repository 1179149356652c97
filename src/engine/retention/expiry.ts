import type { Database } from '../../platform/database/database.js';
import { join, sql, type Sql } from '../../platform/sql.js';
import type { Table } from '../model.js';
import { idArray } from '../storage/segment.js';
import type { Undelivered } from './undelivered.js';

/** What a table's retention settings let go, in terms of its storage. Multiranges are as PostgreSQL writes them. */
export interface Expiry {
  readonly inForce: string;
  /** The runs and imports that are too old, with those that they were swapped in for. */
  readonly recordsetIds: readonly number[];
  /** Those that are too old, but stay until an Unread pipe has delivered them. */
  readonly sparedIds: readonly number[];
  /** The families whose superseded records an Unread pipe has yet to deliver. */
  readonly unreadHistoryIds: readonly number[];
  /** The versions of updates by key, which go by their own age and not their parent's; and of those that are too old. */
  readonly byKey: string;
  readonly oldByKey: string;
  /** Whether the table is self-updating or updated by key, so that its oldest recordset may hold current records. */
  readonly keepsActive: boolean;
  /** A superseded version goes if it is below the first, and was superseded by one below the second. */
  readonly supersededBelow: readonly [number, number] | null;
}

/** Days are those of the session's time zone. */
export function expiryOf(db: Database, table: Table, undelivered: readonly Undelivered[]): Promise<Expiry> {
  const idsIn = (each: readonly Undelivered[]): Sql => idArray(each.flatMap(({ parentIds }) => parentIds));
  const complete = sql`millrace.recordset where table_id = ${table.id} and status = 'complete'`;
  const byKey = sql`kind = 'import' and ordered_at is null`;
  const versionsOf = (recordsets: Sql): Sql =>
    sql`(select coalesce(range_agg(versions), '{}')::text from ${recordsets})`;
  return db.row<Expiry>(sql`
    with recursive ranked as (
      select id, kind, ordered_at, versions, deleted_at, to_date, max(to_date) over () as newest,
        row_number() over (order by coalesce(ordered_at, completed_at) desc, completion desc) as rank
      from ${complete} and kind <> 'manual'
    ), due as (
      select *, id = any (${idsIn(undelivered)}) as spared from ranked where deleted_at is null and ${isOld(table)}
    ), old as (select * from due where not spared), chain as (
      select id from old union all select r.id from chain join millrace.recordset r on r.replaced_by = chain.id
    )
    select active_versions::text as "inForce", array(select id from chain order by id) as "recordsetIds",
      array(select id from due where spared order by id) as "sparedIds",
      ${idsIn(undelivered.filter(({ history }) => history))} as "unreadHistoryIds",
      ${versionsOf(sql`ranked where ${byKey}`)} as "byKey", ${versionsOf(sql`old where ${byKey}`)} as "oldByKey",
      ${table.supersedePipeId !== null} or exists (select from ranked where ${byKey}) as "keepsActive",
      ${supersededBelow(table, complete)} as "supersededBelow"
    from millrace.stored_table where id = ${table.id}`);
}

/** A copy keeps its To Date, so the latest can have an old one. It stays all the same. */
function isOld({ keepDays, keepRecordsets }: Table): Sql {
  const limits = [
    ...(keepDays === null ? [] : [sql`to_date::timestamp + make_interval(days => ${keepDays}) < newest::timestamp`]),
    ...(keepRecordsets === null ? [] : [sql`rank > ${keepRecordsets}`]),
  ];
  return limits.length === 0 ? sql`false` : join([sql`rank > 1`, ...limits], sql` and `);
}

/** Version numbers are given out in order of completion, so each limit is one number. */
function supersededBelow({ keepSupersededDays: days, keepSupersededRecordsets: count }: Table, complete: Sql): Sql {
  if (days === null && count === null) return sql`null`;
  const endOf = (recordsets: Sql): Sql => sql`(select coalesce(max(upper(versions)), 0) from (${recordsets}) each)`;
  const outside = endOf(sql`select versions from ${complete} order by completion desc offset ${count}`);
  const longAgo = endOf(
    sql`select versions from ${complete} and completed_at + make_interval(days => ${days}) < now()`,
  );
  const any = sql`last_version + 1`;
  return sql`array[${count === null ? any : outside}, ${days === null ? any : longAgo}]::float8[]`;
}
