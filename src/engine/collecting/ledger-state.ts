import { sql, type Sql } from '../../platform/sql.js';
import { idArray } from '../storage/segment.js';

/** What the ledger says of a file. The last three are decisions about a held, failed or duplicate one. */
export type FileState =
  'read' | 'held' | 'duplicate' | 'failed' | 'readAgain' | 'replaced' | 'again' | 'replace' | 'reject';

/** Each file `f` with the recordset `r` that read it. */
export const LEDGER = sql`millrace.collected_file f left join millrace.recordset r on r.id = f.recordset_id`;

/**
 * It follows from the recordset's status, so that a rollback or a restore has nothing to write here. A decision lasts
 * only as long as the rollback that it answered.
 */
export const FILE_STATE = sql`case
  when r.status = 'complete' then 'read'
  when f.followed_by is not null then
    case when f.hash = (select hash from millrace.collected_file where id = f.followed_by) then 'readAgain' else 'replaced' end
  when f.decision is not null and f.decided_for is not distinct from r.rollback_id then f.decision
  when f.outcome = 'read' then 'held' else f.outcome end`;

/** The complete recordsets that have read the same content as these, or what replaced it. */
export function rereadersSql(recordsetIds: readonly number[]): Sql {
  const ids = idArray(recordsetIds);
  const isOther = sql`r.status = 'complete' and r.id <> all (${ids})`;
  return sql`select r.id from ${LEDGER} join millrace.collected_file own using (collector_id, hash)
      where own.recordset_id = any (${ids}) and own.table_id = f.table_id and ${isOther}
        and not own.is_repeat and not f.is_repeat
    union all select r.id from ${LEDGER} join millrace.collected_file own on own.followed_by = f.id
      where own.recordset_id = any (${ids}) and ${isOther}`;
}
