import type { Context } from '../../platform/context.js';
import { requirePermission } from '../../platform/permissions.js';
import { NotFoundError } from '../../platform/user-error.js';
import type { Model, Table } from '../model.js';
import { lockStoredTable } from '../storage/stored-table.js';
import { holdBetweenRuns } from '../storage/table-locks.js';

/** Says which tables the work will change, and gives them once they are locked. */
export type Claim = (tableIds: readonly number[]) => Table[];

class NeedsMore extends Error {
  constructor(readonly tableIds: readonly number[]) {
    super();
  }
}

/**
 * Which tables a rollback changes is known only once it has looked, and it must look under their locks. So when `work`
 * claims one that is not held, all are let go and taken again with it, always in order of id.
 */
export async function withTablesLocked<T>(
  context: Context,
  model: Model,
  expectedIds: readonly number[],
  work: (context: Context, claim: Claim) => Promise<T>,
): Promise<T> {
  const held = new Set(expectedIds);
  const tablesWith = (ids: Iterable<number>): Table[] =>
    [...new Set(ids)].map((id) => {
      const table = model.tables.get(id);
      if (!table) throw new NotFoundError('A table has been made or deleted meanwhile. Try again.');
      requirePermission(context, 'view', table);
      return table;
    });
  const claim: Claim = (tableIds) => {
    if (!tableIds.every((id) => held.has(id))) throw new NeedsMore(tableIds);
    const tables = tablesWith(tableIds);
    for (const table of tables) requirePermission(context, 'change', table);
    return tables;
  };
  for (;;) {
    try {
      return await context.db.savepoint(async (db) => {
        for (const table of tablesWith(held).sort((a, b) => a.id - b.id)) {
          await holdBetweenRuns(db, table);
          await lockStoredTable(db, table.id);
        }
        return work({ ...context, db }, claim);
      });
    } catch (error) {
      if (!(error instanceof NeedsMore)) throw error;
      for (const id of error.tableIds) held.add(id);
    }
  }
}
