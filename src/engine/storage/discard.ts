import { NO_BACKUP } from '../../platform/database/backup-lock.js';
import type { Database } from '../../platform/database/database.js';
import { sql, type Sql } from '../../platform/sql.js';
import { segmentTable } from './physical.js';
import { idArray } from './segment.js';
import { ifFree } from './table-locks.js';
import { refreshViews } from './view-listing.js';

/** Takes the segments that `which` picks out of the catalogue. `dropDiscarded` frees their space after the commit. */
export function discardSegmentsSql(which: Sql): Sql {
  return sql`with gone as (delete from millrace.segment where recordset_id is not null and ${which} returning id)
    insert into millrace.discarded_segment select id from gone`;
}

/** For segments whose records live on in others. They stay a minute, for the readers that have just pinned them. */
export async function discardReplaced(db: Database, segmentIds: readonly number[]): Promise<void> {
  await db.execute(sql`
    insert into millrace.discarded_segment select unnest(${idArray(segmentIds)}), clock_timestamp() + '1 minute'`);
}

/** One that a download or a backup is still reading, or that a busy Database View still lists, is left for the next time. */
export async function dropDiscarded(db: Database): Promise<void> {
  await refreshViews(db);
  const due = await db.rows<{ id: number }>(sql`
    select id from millrace.discarded_segment where drop_after <= now() and ${NO_BACKUP} and not exists (select from pg_depend
      where classid = 'pg_rewrite'::regclass and refclassid = 'pg_class'::regclass
        and refobjid = to_regclass('millrace_data.s' || id))`);
  for (const { id } of due) {
    await ifFree(db, (attempt) =>
      attempt.execute(
        sql`drop table if exists ${segmentTable(id)}; delete from millrace.discarded_segment where id = ${id}`,
      ),
    );
  }
}
