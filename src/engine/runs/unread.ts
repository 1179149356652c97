import type { Database } from '../../platform/database/database.js';
import { sql, type Sql } from '../../platform/sql.js';
import type { Pipe, Table } from '../model.js';
import { idArray } from '../storage/segment.js';
import { originalSql, originSql } from './origin.js';

/** A family of the source that the table has not read, or has read as it no longer is. */
export interface Pending {
  readonly parentId: number;
  readonly origin: string;
  /** Retention has deleted some of its records. */
  readonly thinned: boolean;
  /** The recordset that read it before it was corrected. */
  readonly readerId: number | null;
}

/**
 * Oldest first. `pipe` is the one from the stored source. Families and their readers are stacked and sorted, not joined:
 * with stale statistics PostgreSQL would join them in a nested loop, which is quadratic.
 */
export function pendingFamilies(db: Database, table: Table, pipe: Pipe): Promise<Pending[]> {
  const otherPipes = idArray(table.pipes.filter(({ id }) => id !== pipe.id).map(({ id }) => id));
  // As `pin` gives it for one family. Pinning each of 100,000 to find out would take minutes.
  const unamended = (id: Sql): Sql => sql`md5(concat(${id}, ':0 0'))`;
  const fingerprint = sql`md5(concat(parent_id, ':', amendments, ' 0'))`;
  const isCopyOfRead = sql`fingerprint = ${unamended(sql`parent_id`)} and read_as = ${unamended(sql`read_id`)}
    and ${originalSql(sql`parent_id`)} = ${originalSql(sql`read_id`)}`;
  return db.rows<Pending>(sql`
    with read as (
      select reader.id, reader.deleted_at, each.* from millrace.recordset reader, jsonb_to_recordset(reads) as each ("pipeId" integer,
        "tableId" integer, pulled boolean, unread boolean, origin text, fingerprint text, "parentIds" jsonb, loose boolean, versions text)
      where table_id = ${table.id} and status = 'complete' and kind = 'run' and "tableId" = ${pipe.sourceId}
        and (unread or "pipeId" = ${pipe.id} or pulled and "pipeId" <> all (${otherPipes}))
    ), otherwise as (
      -- What the table read before its pipe became Unread is in it too.
      select * from read where unread is null
    ), family as (
      select parent_id, family.amendments, family.deleted_records, source.deleted_at, ${originSql(sql`source`)} as origin,
        coalesce(ordered_at, completed_at) as ordered_at,
        coalesce(lower(span) <@ (select range_agg(versions::int8multirange) from otherwise where "parentIds" = 'null'), false)
        or parent_id < 0 and coalesce(lower(span) <@ (select range_agg(versions::int8multirange) from otherwise where loose), false)
        or parent_id in (select jsonb_array_elements(nullif("parentIds", 'null'))::integer from otherwise) as covered
      from millrace.family, lateral (select * from millrace.recordset where id = abs(parent_id) offset 0) source
      where family.table_id = ${pipe.sourceId} and in_force
    ), stacked as (
      select origin, parent_id, ordered_at, deleted_at, covered, deleted_records, ${fingerprint} as fingerprint, null::integer as reader_id, null::integer as read_parent from family
      union all select origin collate "C", null, null, deleted_at, false, 0, fingerprint, id, ("parentIds"->>0)::integer from read where unread
    ), by_origin as (
      select *, row_number() over same as age, min(ordered_at) over same as since, bool_or(covered) over same as was_read,
        last_value(reader_id) over same as read_by, last_value(fingerprint) over same as read_as, last_value(deleted_at) over same as reader_deleted_at,
        last_value(read_parent) over same as read_id
      from stacked window same as (partition by origin order by ordered_at desc nulls last, reader_id rows between unbounded preceding and unbounded following)
    )
    select parent_id as "parentId", origin, deleted_records > 0 as thinned, read_by as "readerId" from by_origin
    where age = 1 and parent_id is not null and deleted_at is null
      and case when read_by is null then not was_read else reader_deleted_at is null and read_as <> fingerprint and (${isCopyOfRead}) is not true end
    order by since, abs(parent_id)`);
}
