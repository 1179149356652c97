import { requirePrivilege, type Context } from '../../platform/context.js';
import { sql } from '../../platform/sql.js';
import { UserError } from '../../platform/user-error.js';
import { counted } from '../../platform/wording.js';
import type { Table } from '../model.js';
import { clearDeleted } from './deleted-tables.js';
import { EXPIRES, removeTempTables, tempTablesWhere } from './temp-tables.js';

/**
 * The system task's part: removes the temporary tables and deleted tables that have expired, and every deleted table's
 * Database View. Says what it did, and why it left some. `context.db` is the pool, and `dropDiscarded` frees the space.
 */
export async function expireTempTables(context: Context): Promise<{ done: string[]; skipped: string[] }> {
  requirePrivilege(context, 'administer');
  const { db } = context;
  const expired = sql`${EXPIRES} <= now()`;
  const removed = await removeTempTables(db, sql`kind <> 'table' and ${expired}`);
  const done = removed > 0 ? [`Removed ${counted(removed, 'temporary table')} of old values.`] : [];
  const skipped: string[] = [];
  const hasView = sql`table_id in (select table_id from millrace.database_view)`;
  for (const isExpired of [true, false]) {
    const due = await tempTablesWhere<Table>(
      db,
      sql`kind = 'table' and ${isExpired ? expired : sql`not ${expired} and ${hasView}`}`,
    );
    for (const { definition: table, lost } of due) {
      try {
        if (!(await db.transaction((locked) => clearDeleted(locked, table, isExpired)))) continue;
        done.push(
          isExpired
            ? `Removed the deleted table ${table.name}, with ${counted(lost, 'record')}.`
            : `Removed the Database View of the deleted table ${table.name}.`,
        );
      } catch (error) {
        if (!(error instanceof UserError)) throw error;
        skipped.push(error.message);
      }
    }
  }
  return { done, skipped };
}
