import type { Database } from '../../platform/database/database.js';
import { sql } from '../../platform/sql.js';
import { counted } from '../../platform/wording.js';
import type { Table } from '../model.js';

/** How many manual changes a new run or import would replace, with the picture that they were made to. Kept values stay. */
export async function replacedChanges(db: Database, table: Pick<Table, 'id' | 'defaultDataRange'>): Promise<number> {
  if (table.defaultDataRange === 'all') return 0;
  const { changes } = await db.preparedRow<{ changes: number }>(sql`
    with latest as (select id from millrace.recordset
      where table_id = ${table.id} and status = 'complete' and ordered_at is not null order by ordered_at desc limit 1)
    select count(*)::integer + coalesce((select changes_in_place from millrace.family where parent_id = (table latest)), 0) as changes
    from millrace.effect join millrace.recordset on id = recordset_id
    where kind = 'manual' and not kept_only and status = 'complete' and parent_id = (table latest)`);
  return changes;
}

export function replacedChangesWarning({ name }: Pick<Table, 'name'>, changes: number): string {
  return `The new records of ${name} replace ${counted(changes, 'manual change')}. Rolling back the new recordset brings ${changes === 1 ? 'it' : 'them'} back.`;
}
