import type { Database } from '../../platform/database/database.js';
import { sql } from '../../platform/sql.js';
import { counted } from '../../platform/wording.js';
import { tableOf, type Model } from '../model.js';
import { idArray } from '../storage/segment.js';
import { idsOf, inForce, type Member } from './member.js';

/** A rollback makes deliveries unread again, but retention may have deleted them. It gives a warning for each table. */
export async function unrepeatable(db: Database, model: Model, removed: readonly Member[]): Promise<string[]> {
  const runs = idsOf(inForce(removed).filter(({ kind, deleted }) => kind === 'run' && !deleted));
  if (runs.length === 0) return [];
  const found = await db.rows<{ readerId: number; sourceId: number; count: number }>(sql`
    select r.table_id as "readerId", family.table_id as "sourceId", count(*)::integer as count
    from millrace.recordset r, jsonb_path_query(r.reads, '$[*] ? (@.unread == true).parentIds[*]') delivered
      join millrace.family on parent_id = delivered::integer
    where r.id = any (${idArray(runs)}) and family.in_force and family.deleted_records > 0 group by 1, 2 order by 1, 2`);
  return found.map(
    ({ readerId, sourceId, count }) =>
      `No run can build ${counted(count, 'recordset')} of ${tableOf(model, readerId).name} whole again, since retention has deleted the records of ${tableOf(model, sourceId).name} that went in. Only Restore undoes this.`,
  );
}
