import { idArray } from '../engine/storage/segment.js';
import type { Database } from '../platform/database/database.js';
import { sql } from '../platform/sql.js';
import type { ObjectType } from './object-type.js';

/** What each object that has been renamed was last called, by id. The audit knows, and is never cleared. */
export async function formerNames(
  db: Database,
  type: ObjectType,
  ids: readonly number[],
): Promise<Map<number, string>> {
  const rows = await db.rows<{ id: number; name: string }>(sql`
    select distinct on (object_id) object_id as id, change->>'from' as name
    from millrace.audit_entry entry, jsonb_array_elements(changes) change
    where object_type = ${type.declaration.name} and object_id = any (${idArray(ids)}) and kind = 'configuration'
      and change->>'label' = 'Name' order by object_id, entry.id desc`);
  return new Map(rows.map(({ id, name }) => [id, name]));
}
