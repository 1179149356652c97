import type { Database } from '../../platform/database/database.js';
import type { Model } from '../model.js';
import { ProblemsError } from '../problem.js';
import { fitsShape } from '../storage/shape.js';
import { lockStoredTable } from '../storage/stored-table.js';
import { holdShapes } from '../storage/table-locks.js';
import { findView } from '../storage/view-listing.js';
import { publishView } from './database-view.js';

/** Makes again each Database View that has been dropped by hand, unless something else now has its name. */
export async function restoreMissingViews(db: Database, { tables }: Model): Promise<void> {
  for (const table of tables.values()) {
    if (!table.databaseView || (await findView(db, table.id))) continue;
    await db
      .savepoint(async (locked) => {
        await holdShapes(locked, [table.id]);
        const { shape } = await lockStoredTable(locked, table.id);
        if (fitsShape(table, shape) && !(await findView(locked, table.id))) await publishView(locked, table);
      })
      .catch((error: unknown) => {
        if (!(error instanceof ProblemsError)) throw error;
      });
  }
}
