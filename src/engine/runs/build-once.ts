import type { Database } from '../../platform/database/database.js';
import { sql } from '../../platform/sql.js';
import { checkTable, isVolatile } from '../analysis/check-table.js';
import { allExpressions, nodesIn } from '../analysis/checked-table.js';
import { collectorPipes } from '../collecting/collections.js';
import { pullPipes, type Model, type Table } from '../model.js';
import type { Recordset } from '../recordsets/recordset.entity.js';
import type { Builder } from './builder.js';
import { unreadReaders } from './orders.js';
import { withOrigin } from './origin.js';
import { readsOf, sameData, type RunInput } from './reads.js';
import { computedWith, readsItself } from './sources.js';

/** One recordset of a Transactional table, unless it is up to date and may be skipped. */
export async function buildOnce(db: Database, builder: Builder): Promise<void> {
  const { model, table, definitionId, orders } = builder;
  const inputs = await builder.pin(db);
  const repeats = await isUpToDate(db, model, table, definitionId, inputs);
  if (repeats && !orders.always) return;
  const occasion = table.defaultDataRange === 'latest' && !readsItself(model, table) ? occasionOf(builder) : null;
  const made = occasion && (await withOrigin(db, table, definitionId, inputs, { occasion, repeats }));
  await builder.build({ inputs: made?.inputs ?? inputs });
  for (const { name } of made?.recounts ? unreadReaders(model, table) : []) {
    await builder.log(
      'warning',
      `${table.name} has pulled the same records as before, on another day or with another look-up. ${name} adds up its recordsets, and so counts them again. If that was not meant, roll back this run.`,
    );
  }
}

/** A volatile table's inputs count once a day, and once a user if it reads `_user`. Null where every run brings new data. */
function occasionOf({ model, table, startedAt, context }: Builder): string[] | null {
  if (isSteady(model, table)) return [];
  if (collectorPipes(model, table).length > 0 || pullPipes(table).length === 0) return null;
  const nodes = nodesIn(computedWith(model, table).flatMap((each) => allExpressions(checkTable(model, each))));
  const day = startedAt.toLocaleDateString('en-CA', { timeZone: model.system.timeZone });
  return nodes.some((node) => 'internal' in node && node.internal.startsWith('_user'))
    ? [day, `user ${context.actor.id}`]
    : [day];
}

/** Whether the table's newest recordset was built by this definition from this data. Manual changes to it stand. */
export async function isUpToDate(
  db: Database,
  model: Model,
  table: Table,
  definitionId: number,
  inputs: readonly RunInput[],
): Promise<boolean> {
  if (!isSteady(model, table)) return false;
  const [newest] = await db.prepared<Pick<Recordset, 'kind' | 'definitionId' | 'reads' | 'deletedAt'>>(sql`
    select kind, definition_id as "definitionId", reads, deleted_at as "deletedAt" from millrace.recordset
    where table_id = ${table.id} and status = 'complete' and ordered_at is not null order by ordered_at desc limit 1`);
  return (
    newest?.kind === 'run' &&
    newest.definitionId === definitionId &&
    // A table that adds up has counted this data, even if retention has since deleted the result.
    (newest.deletedAt === null || table.defaultDataRange === 'all') &&
    sameData(table.id, newest.reads, readsOf(inputs))
  );
}

function isSteady(model: Model, table: Table): boolean {
  if (collectorPipes(model, table).length > 0) return false;
  return !computedWith(model, table).some((each) => isVolatile(checkTable(model, each)));
}
