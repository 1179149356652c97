import type { Database } from '../../platform/database/database.js';
import { sqlState } from '../../platform/database/sql-state.js';
import { sql, type Sql } from '../../platform/sql.js';
import { segmentTable } from './physical.js';
import { ATTEMPT_MS, LOCK_NOT_AVAILABLE } from './table-locks.js';

/** Takes the segments that `which` picks out of the catalogue. `dropDiscarded` frees their space after the commit. */
export function discardSegmentsSql(which: Sql): Sql {
  return sql`with gone as (delete from millrace.segment where recordset_id is not null and ${which} returning id)
    insert into millrace.discarded_segment select id from gone`;
}

/** One that a download is still reading is left for the next time. */
export async function dropDiscarded(db: Database): Promise<void> {
  for (const { id } of await db.rows<{ id: number }>(sql`select id from millrace.discarded_segment`)) {
    try {
      await db.savepoint((attempt) =>
        attempt.execute(sql`set local lock_timeout = ${ATTEMPT_MS}; drop table if exists ${segmentTable(id)};
          delete from millrace.discarded_segment where id = ${id}`),
      );
    } catch (error) {
      if (sqlState(error) !== LOCK_NOT_AVAILABLE) throw error;
    }
  }
}
