import { queueActivity } from '../engine/activity/perform.js';
import { indexFolders } from '../engine/files/folders.js';
import { ProblemsError } from '../engine/problem.js';
import type { Confirmed } from '../engine/publishing/consent.js';
import { viewProblems } from '../engine/publishing/database-view.js';
import { bringBack, setAside } from '../engine/publishing/deleted-tables.js';
import { findLosses } from '../engine/publishing/losses.js';
import { beginPublishing, forgetPublishFailure, type Finish } from '../engine/publishing/publish.js';
import { EMPTY_SHAPE, fitsShape, shapeOf } from '../engine/storage/shape.js';
import { createStoredTable } from '../engine/storage/stored-table.js';
import type { Context } from '../platform/context.js';
import type { Database } from '../platform/database/database.js';
import {
  auditLosses,
  DataLossError,
  reviewChange,
  reviewDeletion,
  withOldAttributes,
  type ShownLoss,
} from './data-loss.js';
import { isTable, type Definitions, type TableDefinition } from './definitions.js';
import { placesOf } from './diagram-places.js';
import { shownTo, type Difference } from './differences.js';

export interface Publishing {
  /** `now` makes a table's publishing part of the transaction; `later` leaves it to a worker. */
  readonly publish: 'now' | 'later';
  /** Without it, a change that would lose stored values is refused with a `DataLossError`. */
  readonly confirmed?: Confirmed;
  /** Is told what a confirmed change loses. */
  readonly onLosses?: (losses: readonly ShownLoss[]) => void;
}

/** Brings storage into line with the changed objects. */
export async function publishChanges(
  context: Context,
  before: Definitions,
  differences: readonly Difference[],
  { publish, confirmed = [], onLosses }: Publishing,
): Promise<void> {
  const { db, actor } = context;
  const tables = differences.flatMap(({ type, action, root }) =>
    !type.list && isTable(root) ? { action, table: root, old: before.tables.get(root.id) } : [],
  );
  const losses: ShownLoss[] = [];
  const fresh = new Set<number>();
  for (const { action, table, old } of tables) {
    if (action === 'delete') losses.push(...(await reviewDeletion(context, before, table, confirmed)));
    else if (!old && !(await bringBack(db, table.id))) fresh.add(table.id);
    else if (publish === 'now' || !old || !fitsShape(table, shapeOf(old)))
      losses.push(...(await reviewChange(context, before, table, confirmed)));
    if (action === 'change' && old) await requireSameFiles(db, old, table);
  }
  if (losses.some((loss) => !loss.confirmed)) throw new DataLossError(losses, shownTo(actor, differences));
  onLosses?.(losses);
  await auditLosses(
    context,
    tables.map(({ table }) => table),
    losses,
  );

  const finishes: Finish[] = [];
  // One that has a Database View goes first, in case another takes over its name.
  for (const { action, table, old } of tables.toSorted(
    (a, b) => Number(!a.old?.databaseView) - Number(!b.old?.databaseView),
  )) {
    if (action === 'delete') {
      const lost = losses.find(({ objectId }) => objectId === table.id)?.count ?? 0;
      await setAside(db, table, lost, actor.name, placesOf(before, table.id));
      continue;
    }
    if (fresh.has(table.id)) await createStoredTable(db, table.id);
    const isNewFileTable = fresh.has(table.id) && table.holdsFiles;
    if (publish === 'now' || isNewFileTable || deletesColumn(old, table))
      finishes.push(await publishNow(db, before, table));
    else if (!old || !fitsShape(table, shapeOf(old))) await publishLater(context, table, old);
    if (isNewFileTable) finishes.push(() => indexFolders(db, table.id));
  }
  for (const finish of finishes) await finish();
}

/** A deleted attribute cannot be corrected afterwards, so its publishing must not be left to fail. */
function deletesColumn(old: TableDefinition | undefined, table: TableDefinition): boolean {
  const kept = new Set(shapeOf(table).columns.map(({ id }) => id));
  return old !== undefined && shapeOf(old).columns.some(({ id }) => !kept.has(id));
}

/** The same number would stand for other files in another file table, or as a Folder Id. */
async function requireSameFiles(db: Database, old: TableDefinition, table: TableDefinition): Promise<void> {
  const redirected = old.attributes.filter(({ id, holds, fileTableId }) => {
    const now = holds && table.attributes.find((attribute) => attribute.id === id);
    return now?.holds && (now.holds !== holds || now.fileTableId !== fileTableId);
  });
  if (redirected.length === 0) return;
  const losses = await findLosses(db, {
    ...old,
    attributes: old.attributes.filter((each) => !redirected.includes(each)),
  });
  const message = 'It holds values, which would then lead to other files. Add a new attribute instead.';
  const problems = losses
    .filter(({ objectId }) => redirected.some(({ id }) => id === objectId))
    .map((loss) => ({ ...loss, property: 'fileTableId', message }));
  if (problems.length > 0) throw new ProblemsError(`${table.name} was not changed.`, problems, () => table);
}

async function publishNow(db: Database, before: Definitions, table: TableDefinition): Promise<Finish> {
  const refuse = (error: unknown): never => {
    if (!(error instanceof ProblemsError)) throw error;
    throw new ProblemsError(`${table.name} was not changed.`, error.problems, () => withOldAttributes(before, table));
  };
  const finish = await beginPublishing(db, table).catch(refuse);
  return () => finish().catch(refuse);
}

/** What can be foreseen is refused at once, beside its field. The worker looks again under its lock. */
async function publishLater(context: Context, table: TableDefinition, old: TableDefinition | undefined): Promise<void> {
  if (!old && fitsShape(table, EMPTY_SHAPE)) return;
  const problems = (table.databaseView ?? old?.databaseView) ? await viewProblems(context.db, table) : [];
  if (problems.length > 0) throw new ProblemsError(`${table.name} was not changed.`, problems, () => table);
  await forgetPublishFailure(context.db, table.id);
  // Also where it fits what is stored now, since a worker may be publishing the change that this one undoes.
  await queueActivity(context, { kind: 'publish', title: table.name, tableId: table.id, request: {} });
}
