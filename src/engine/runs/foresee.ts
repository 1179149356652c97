import type { Database } from '../../platform/database/database.js';
import type { Model, Pipe, Table } from '../model.js';
import { knownDefinitionId } from '../recordsets/definition.js';
import { isUpToDate } from './build-once.js';
import { nextInputs } from './next-inputs.js';
import { ordersFor } from './orders.js';
import { replacedChanges } from './replaced-changes.js';
import { walkOf, type RunRequest } from './request.js';
import { unreadRoute } from './sources.js';
import { pendingFamilies } from './unread.js';

export interface ChangesAtRisk {
  readonly table: Table;
  readonly changes: number;
}

/** The manual changes that the run would replace, in each table that it would not skip. */
export async function changesAtRisk(db: Database, model: Model, request: RunRequest): Promise<ChangesAtRisk[]> {
  const walk = walkOf(model, request);
  const held: ChangesAtRisk[] = [];
  for (const table of walk.tables.filter(
    ({ period, auditManualChanges }) => period === 'transactional' && auditManualChanges,
  )) {
    const changes = await replacedChanges(db, table);
    if (changes > 0) held.push({ table, changes });
  }
  if (held.length === 0) return [];

  const gaining = new Set<Table>();
  const gains = async (transaction: Database, table: Table): Promise<boolean> => {
    if (table.period !== 'transactional' || walk.predecessors(table).some((each) => gaining.has(each))) return true;
    const route = unreadRoute(model, table);
    if (route) return (await pendingFamilies(transaction, table, route.at(-1) as Pipe)).length > 0;
    if (ordersFor(model, walk, request, table).always) return true;
    const { inputs } = await nextInputs(transaction, model, table);
    const definition = await knownDefinitionId(transaction, model, table);
    return definition === undefined || !(await isUpToDate(transaction, model, table, definition, inputs));
  };
  await db.transaction(async (transaction) => {
    const reached = new Set(walk.needing(walk.starts));
    for (const table of reached) {
      if (!(await gains(transaction, table))) continue;
      gaining.add(table);
      for (const pushed of walk.needing(walk.pushedBy(table))) reached.add(pushed);
    }
  });
  return held.filter(({ table }) => gaining.has(table));
}
