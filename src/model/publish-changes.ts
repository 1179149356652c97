import { queueActivity } from '../engine/activity/perform.js';
import { indexFolders } from '../engine/files/folders.js';
import { ProblemsError } from '../engine/problem.js';
import { findLosses } from '../engine/publishing/losses.js';
import { publishTable, unpublishTable } from '../engine/publishing/publish.js';
import { publicationOf } from '../engine/publishing/status.js';
import { fitsShape, shapeOf } from '../engine/storage/shape.js';
import { createStoredTable } from '../engine/storage/stored-table.js';
import type { Context } from '../platform/context.js';
import type { Database } from '../platform/database/database.js';
import { isTable, type Definitions, type TableDefinition } from './definitions.js';
import type { Difference } from './differences.js';

/** `now` makes a table's publishing part of the transaction; `later` leaves it to a worker. */
export type When = 'now' | 'later';

/** Brings storage into line with the changed objects. */
export async function publishChanges(
  context: Context,
  before: Definitions,
  differences: readonly Difference[],
  when: When,
): Promise<void> {
  const { db } = context;
  for (const { action, root } of differences.filter(({ type }) => !type.list)) {
    if (isTable(root))
      await (action === 'delete' ? unpublishTable(db, root) : publish(context, before.tables.get(root.id), root, when));
  }
}

async function publish(
  context: Context,
  old: TableDefinition | undefined,
  table: TableDefinition,
  when: When,
): Promise<void> {
  if (!old) await createStoredTable(context.db, table.id);
  if (!old && table.holdsFiles) {
    await publishNow(context.db, table, old);
    return indexFolders(context.db, table.id);
  }
  if (old) await requireSameFiles(context.db, old, table);
  const kept = new Set(shapeOf(table).columns.map(({ id }) => id));
  // A deleted attribute cannot be corrected afterwards, so whether it holds values is settled here.
  const deletes = old && shapeOf(old).columns.some(({ id }) => !kept.has(id));
  if (when === 'now' || deletes) await publishNow(context.db, table, old);
  else if (!old || !fitsShape(table, shapeOf(old))) await publishLater(context, table);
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

/** A refusal may be about an attribute that the change deletes, so it is described with those put back. */
async function publishNow(db: Database, table: TableDefinition, old: TableDefinition | undefined): Promise<void> {
  try {
    await publishTable(db, table);
  } catch (error) {
    if (!(error instanceof ProblemsError)) throw error;
    const named = { ...table, attributes: [...table.attributes, ...(old?.attributes ?? [])] };
    throw new ProblemsError(`${table.name} was not changed.`, error.problems, () => named);
  }
}

/** A loss is refused at once, beside its field. The worker looks again under its lock. */
async function publishLater(context: Context, table: TableDefinition): Promise<void> {
  if ((await publicationOf(context.db, table)).status === 'published') return;
  const losses = await findLosses(context.db, table);
  if (losses.length > 0) throw new ProblemsError(`${table.name} was not changed.`, losses, () => table);
  await queueActivity(context, { kind: 'publish', title: table.name, tableId: table.id, request: {} });
}
