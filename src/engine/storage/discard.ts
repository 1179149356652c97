import { NO_BACKUP } from '../../platform/database/backup-lock.js';
import type { Database } from '../../platform/database/database.js';
import { LOCK_SPACE } from '../../platform/database/locks.js';
import { sql, type Sql } from '../../platform/sql.js';
import { newSegmentId, segmentTable } from './physical.js';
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

/** An id for a segment that another connection will write. It is not dropped until `db`'s transaction has ended. */
export async function reserveSegmentId(db: Database): Promise<number> {
  const id = await newSegmentId(db);
  await db.execute(sql`select pg_advisory_xact_lock(${LOCK_SPACE.segment}, ${id})`);
  return id;
}

/** For the transaction that writes a reserved segment, so that a failure or a crash after it leaves nothing for good. */
export async function discardUnlessClaimed(db: Database, segmentId: number): Promise<void> {
  await db.execute(sql`insert into millrace.discarded_segment (id) values (${segmentId})`);
}

export function claimSql(segmentId: number): Sql {
  return sql`delete from millrace.discarded_segment where id = ${segmentId}`;
}

/** One that a download or a backup is still reading, or that a busy Database View still lists, is left for the next time. */
export async function dropDiscarded(db: Database): Promise<void> {
  await refreshViews(db);
  const due = await db.rows<{ id: number }>(sql`
    select id from millrace.discarded_segment where drop_after <= now() and ${NO_BACKUP} and not exists (select from pg_depend
      where classid = 'pg_rewrite'::regclass and refclassid = 'pg_class'::regclass
        and refobjid = to_regclass('millrace_data.s' || id))`);
  for (const { id } of due) {
    await ifFree(db, async (attempt) => {
      // It may be reserved, or have been claimed since it was listed.
      const unwanted = await attempt.execute(sql`
        delete from millrace.discarded_segment where id = ${id} and pg_try_advisory_xact_lock(${LOCK_SPACE.segment}, ${id})`);
      if (unwanted > 0) await attempt.execute(sql`drop table if exists ${segmentTable(id)}`);
    });
  }
}
