import type { Database } from '../../platform/database/database.js';
import { sql } from '../../platform/sql.js';
import { counted } from '../../platform/wording.js';
import type { Model } from '../model.js';
import { idArray } from '../storage/segment.js';

/** For a rollback: a warning for each collector whose files these recordsets read. */
export async function heldWarnings(db: Database, model: Model, recordsetIds: readonly number[]): Promise<string[]> {
  const found = await db.rows<{ id: number; files: number }>(sql`
    select collector_id as id, count(*)::integer as files from millrace.collected_file
    where recordset_id = any (${idArray(recordsetIds)}) group by 1 order by 1`);
  return found.flatMap(({ id, files }) => {
    const collector = model.tables.get(id);
    return collector
      ? `The ledger of ${collector.name} then holds ${counted(files, 'file')}, to be read again, replaced or rejected.`
      : [];
  });
}
