import type { Database } from '../../platform/database/database.js';
import { sql } from '../../platform/sql.js';
import { counted } from '../../platform/wording.js';
import type { Model } from '../model.js';
import { idArray } from '../storage/segment.js';
import { isExporter } from './exporter.js';
import { EXPORT_READS } from './sent.js';

/** For a rollback: a warning for each exporter that has sent records of these recordsets, even in an export that failed. */
export async function sentWarnings(db: Database, model: Model, recordsetIds: readonly number[]): Promise<string[]> {
  if (![...model.tables.values()].some(isExporter)) return [];
  const found = await db.rows<{ id: number; count: number }>(sql`
    with leaving as (
      select table_id, range_agg(versions) as versions, array_agg(id) as ids from millrace.recordset
      where id = any (${idArray(recordsetIds)}) group by table_id
    )
    select exporter_id as id, count(*)::integer as count from millrace.export
    where (status = 'sent' or exists (select from millrace.export_receipt where export_id = export.id and success))
      and exists (select from ${EXPORT_READS}
        join leaving on table_id = "tableId" and read.versions && leaving.versions
        where "parentIds" is null or exists (select from millrace.effect
          where recordset_id = any (ids) and ("parentIds" @> to_jsonb(effect.parent_id) or loose and effect.parent_id < 0)))
    group by 1 order by 1`);
  return found.map(
    ({ id, count }) =>
      `${model.tables.get(id)?.name} has sent these records, in ${counted(count, 'export')}. A rollback does not undo what was sent.`,
  );
}
