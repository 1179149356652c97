import { audit } from '../../platform/audit/audit.js';
import { requirePrivilege, type Context } from '../../platform/context.js';
import { requirePermission } from '../../platform/permissions.js';
import { sql } from '../../platform/sql.js';
import { NotFoundError, UserError } from '../../platform/user-error.js';
import { counted, formatCount } from '../../platform/wording.js';
import { inUsersWords } from '../activity/failure.js';
import { storedAttributes, type Model, type Table } from '../model.js';
import { publishIfWaiting, type ModelSource } from '../publishing/with-published.js';
import { lockRelated, relationObjections } from '../relations/integrity.js';
import { queuePush } from '../runs/push.js';
import { pin } from '../storage/pin.js';
import { idArray } from '../storage/segment.js';
import { fitsShape } from '../storage/shape.js';
import { holdAndLock, type StoredTable } from '../storage/stored-table.js';
import { auditEntryOf, type Written } from './audit-entry.js';
import { ChangesRefusedError, MOST_NOTE_LENGTH, MOST_RECORDS } from './change.js';
import type { Save, Saved, TableChanges } from './change.js';
import { nameOf, type Editing } from './draft.js';
import { requireEditable } from './editable.js';
import { prepare, type Prepared } from './prepare.js';
import { FAILURES_SHOWN } from './rules.js';
import { write } from './write.js';

interface Ready extends Prepared {
  readonly editing: Editing;
  readonly stored: StoredTable;
}

/** Thrown, so that the attempt's locks go even inside a caller's transaction: other saves wait for them, and publishing for those. */
class Unpublished extends Error {
  constructor(readonly tableId: number) {
    super();
  }
}

/**
 * The one way to change records by hand: all of the save or none, as one recordset and one audit entry in each table.
 * It gives what happened to each table, in the order of their ids.
 */
export async function saveChanges(context: Context, source: ModelSource, save: Save): Promise<Saved[]> {
  requirePrivilege(context, 'edit');
  for (const { tableId } of save.tables) requirePermission(context, 'change', tableId);
  const note = save.note?.trim() || null;
  if (note && note.length > MOST_NOTE_LENGTH)
    throw new UserError(`A note can have up to ${counted(MOST_NOTE_LENGTH, 'character')}.`);
  // Every writer locks tables in this order, so none can wait for another in a circle.
  const parts = save.tables.toSorted((a, b) => a.tableId - b.tableId);
  if (new Set(parts.map(({ tableId }) => tableId)).size < parts.length) throw new Error('A save names a table twice');
  try {
    for (;;) {
      const model = await source(context.db);
      const outcome = await context.db
        .savepoint((db) => attempt({ ...context, db }, model, parts, { ...save, note }))
        .catch((error: unknown) => {
          if (error instanceof Unpublished) return error;
          throw error;
        });
      if (outcome instanceof ChangesRefusedError) throw outcome;
      if (Array.isArray(outcome)) return outcome;
      await publishIfWaiting(context.db, source, outcome.tableId);
    }
  } catch (error) {
    throw inUsersWords(error);
  }
}

/** A refusal is given and not thrown: no record has been written, and committing keeps any index that the checks built. */
async function attempt(
  context: Context,
  model: Model,
  parts: readonly TableChanges[],
  save: Save,
): Promise<Saved[] | ChangesRefusedError> {
  const ready: Ready[] = [];
  await lockRelated(
    context.db,
    model,
    parts.map(({ tableId }) => tableId),
  );
  for (const part of parts) {
    const table = editableTable(model, part.tableId);
    const stored = await holdAndLock(context.db, table.id);
    if (!fitsShape(table, stored.shape)) throw new Unpublished(table.id);
    const one = await prepareTable(context, { model, table, stored }, part);
    if (one.objections.length > 0) return refusalOf(one);
    ready.push(one);
  }
  for (const one of ready) {
    const objections = await relationObjections(context.db, one, ready);
    if (objections.length > 0) return refusalOf({ ...one, objections });
  }
  return writeAll(context, ready, save);
}

function editableTable(model: Model, tableId: number): Table {
  const table = model.tables.get(tableId);
  if (!table) throw new NotFoundError('That table has been deleted.');
  requireEditable(table);
  return table;
}

async function prepareTable(
  context: Context,
  { model, table, stored }: { model: Model; table: Table; stored: StoredTable },
  part: TableChanges,
): Promise<Ready> {
  const { db, actor } = context;
  const pinned = await pin(db, table.id, part.range ?? table.defaultDataRange);
  const changes = typeof part.changes === 'function' ? await part.changes(db, pinned) : part.changes;
  if (changes.length > MOST_RECORDS) {
    throw new UserError(
      `One save can change up to ${formatCount(MOST_RECORDS)} records of a table. For more, import a file.`,
    );
  }
  const editing = { model, table, attributes: storedAttributes(table), pinned, actor, time: new Date().toISOString() };
  return { editing, stored, ...(await prepare(context, editing, stored, changes)) };
}

async function writeAll(
  context: Context,
  ready: readonly Ready[],
  { note = null, alongside = [] }: Save,
): Promise<Saved[]> {
  const written: Written[] = [];
  for (const { editing, stored, drafts } of ready) {
    const saved = await write(context.db, editing, stored, drafts, note);
    written.push({ editing, drafts, saved });
    if (drafts.length > 0) await queuePush(context, editing.model, editing.table.id, undefined, saved.recordsetId);
  }
  const ids = [...alongside, ...written.map(({ saved }) => saved)].flatMap(({ recordsetId }) => recordsetId ?? []);
  if (ids.length > 1)
    await context.db.execute(
      sql`update millrace.recordset set save_id = ${ids[0] ?? null} where id = any (${idArray(ids)})`,
    );
  await audit(context, ...written.filter(({ drafts }) => drafts.length > 0).map((each) => auditEntryOf(each, note)));
  return written.map(({ saved }) => saved);
}

function refusalOf({ editing, drafts, objections }: Ready): ChangesRefusedError {
  const first = objections.toSorted((a, b) => a.index - b.index).slice(0, FAILURES_SHOWN);
  const details = first.map(({ index, message }) => {
    const old = drafts.find((draft) => draft.index === index)?.old;
    const record = old ? nameOf(editing, old.values, old.uid) : drafts.length > 1 && `Change ${index + 1}`;
    return record ? `${record}: ${message}` : message;
  });
  const more = objections.length > first.length ? ` Here are the first ${FAILURES_SHOWN} problems.` : '';
  return new ChangesRefusedError(
    `Nothing was saved in ${editing.table.name}.${more}`,
    details,
    editing.table.id,
    first,
  );
}
