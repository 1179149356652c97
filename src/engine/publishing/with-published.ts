import type { Database } from '../../platform/database/database.js';
import { byId, type Model, type Table } from '../model.js';
import { ProblemsError } from '../problem.js';
import { fitsShape } from '../storage/shape.js';
import { storedTable, storedTables } from '../storage/stored-table.js';
import { holdShapes, lockShape } from '../storage/table-locks.js';
import { publishTable, recordPublishFailure } from './publish.js';

/** Gives the model as it now stands. */
export type ModelSource<M extends Model = Model> = (db: Database) => Promise<M>;

/** Publishes the table's newest definition, in a transaction of its own. A refusal is kept for the tab to show. */
export async function publishLatest(
  db: Database,
  source: ModelSource,
  tableId: number,
  giveUp?: AbortSignal,
): Promise<void> {
  let table = (await source(db)).tables.get(tableId);
  if (!table) return;
  const asked = table;
  try {
    await db.transaction(async (transaction) => {
      await lockShape(transaction, asked, giveUp);
      // The definition may have changed again during the wait, and an older one must never be published over a newer.
      table = (await source(transaction)).tables.get(tableId);
      if (table) await publishTable(transaction, table);
    });
  } catch (error) {
    const problem = error instanceof ProblemsError ? error.problems[0] : undefined;
    if (table && problem) await recordPublishFailure(db, table, problem);
    throw error;
  }
}

/**
 * For one who has found that a table does not fit their model, and will look again. It may be the model that was behind,
 * and then they must not wait for the table's runs to end.
 */
export async function publishIfWaiting(db: Database, source: ModelSource, tableId: number): Promise<void> {
  const table = (await source(db)).tables.get(tableId);
  if (table && !fitsShape(table, (await storedTable(db, tableId)).shape)) await publishLatest(db, source, tableId);
}

/**
 * Does `work` with a model whose chosen tables are published, and stay as they are until it ends. What is still waiting
 * to be published is published first. `db` is the pool; `holder` is the transaction that holds the tables.
 */
export async function withPublished<M extends Model, T>(
  db: Database,
  source: ModelSource<M>,
  choose: (model: M) => readonly Table[],
  work: (model: M, tables: readonly Table[], holder: Database) => Promise<T>,
): Promise<T> {
  for (;;) {
    const model = await source(db);
    const tables = choose(model);
    const ids = tables.map(({ id }) => id);
    const outcome = await db.transaction(async (holder) => {
      await holdShapes(holder, ids);
      const stored = ids.length > 0 ? await storedTables(holder, ids) : [];
      const waiting = tables.filter((table) => !fitsShape(table, byId(stored, table.id).shape));
      return waiting.length > 0 ? { waiting } : { result: await work(model, tables, holder) };
    });
    if (!outcome.waiting) return outcome.result;
    for (const { id } of outcome.waiting) await publishIfWaiting(db, source, id);
  }
}
