import type { Database } from '../../platform/database/database.js';
import { sql, type Sql } from '../../platform/sql.js';
import { UserError } from '../../platform/user-error.js';
import { FILE } from '../files/file-attributes.js';
import { storedAttributes, tableOf, UID, type Attribute, type Model, type Table } from '../model.js';
import { column } from '../storage/physical.js';
import { pin, type Pin } from '../storage/pin.js';
import { recordsSql, storedColumn } from '../storage/records.js';
import type { Objection } from './change.js';
import { changesValue, type Draft, type Editing } from './draft.js';
import { arrayText } from './listed.js';

/** A File attribute must lead to a file: none that it refers to is deleted, and none that is missing is typed. */
export async function fileObjections(db: Database, editing: Editing, drafts: readonly Draft[]): Promise<Objection[]> {
  return editing.table.holdsFiles ? stillUsed(db, editing, drafts) : leadingNowhere(db, editing, drafts);
}

/** Refuses a rollback or restore that takes a file table from `before` to `after`, if a file that goes is referred to. */
export async function requireFilesUnused(
  db: Database,
  model: Model,
  table: Table,
  before: Pin,
  after: Pin,
): Promise<void> {
  const uses = table.holdsFiles ? fileUses(model, table) : [];
  if (uses.length === 0) return;
  const uids = (pinned: Pin): Sql => sql`select ${column(UID.id)} from (${recordsSql(pinned, [UID])}) records`;
  const gone = (await db.textRows(sql`${uids(before)} except ${uids(after)}`)).flatMap(([uid]) => uid ?? []);
  for (const { user, attribute } of gone.length > 0 ? uses : []) {
    const [uid] = await valuesHeld(db, user, attribute, gone);
    if (uid === undefined) continue;
    throw new UserError(
      `File ${uid} of ${table.name} would go, but ${attribute.name} of a record of ${user.name} refers to it. Change that record first.`,
    );
  }
}

function fileUses(model: Model, files: Table): { user: Table; attribute: Attribute }[] {
  return [...model.tables.values()].flatMap((user) =>
    storedAttributes(user)
      .filter(({ holds, fileTableId }) => holds === 'file' && fileTableId === files.id)
      .map((attribute) => ({ user, attribute })),
  );
}

async function stillUsed(db: Database, { model, table }: Editing, drafts: readonly Draft[]): Promise<Objection[]> {
  const deleted = drafts.flatMap(({ change, old, index }) =>
    change.action === 'delete' && old ? { index, uid: old.uid } : [],
  );
  const [objections, uids] = [[] as Objection[], deleted.map(({ uid }) => uid)];
  for (const { user, attribute } of deleted.length > 0 ? fileUses(model, table) : []) {
    const used = await valuesHeld(db, user, attribute, uids);
    const message = `The file cannot be deleted while ${attribute.name} of a record of ${user.name} refers to it.`;
    for (const { index, uid } of deleted) if (used.has(uid)) objections.push({ index, attributeId: null, message });
  }
  return objections;
}

async function leadingNowhere(db: Database, editing: Editing, drafts: readonly Draft[]): Promise<Objection[]> {
  const objections: Objection[] = [];
  for (const [at, { id, name, holds, fileTableId }] of editing.attributes.entries()) {
    if (!holds || !fileTableId) continue;
    const given = drafts.filter((draft) => changesValue(draft, at) && draft.values[at] !== null);
    if (given.length === 0) continue;
    const [files, key] = [tableOf(editing.model, fileTableId), holds === 'file' ? UID : FILE.folderId];
    const valueOf = ({ values }: Draft): string => values[at] ?? '';
    const found = await valuesHeld(db, files, key, given.map(valueOf));
    for (const draft of given.filter((each) => !found.has(valueOf(each)))) {
      const message = `${name}: ${files.name} has no file with the ${key.name} ${valueOf(draft)}.`;
      objections.push({ index: draft.index, attributeId: id, message });
    }
  }
  return objections;
}

/** Those of the values that an active record of the table's default range has. */
async function valuesHeld(
  db: Database,
  table: Table,
  attribute: Attribute,
  values: string[],
): Promise<Set<string | null>> {
  const pinned = await pin(db, table.id, table.defaultDataRange);
  // While a change of type waits to be published, the column still holds the old one.
  if (storedColumn(pinned, attribute).type !== 'integer') return new Set();
  const rows = await db.textRows(sql`
    select distinct ${column(attribute.id)} from (${recordsSql(pinned, [attribute])}) records
    where ${column(attribute.id)} = any (${arrayText(values)}::bigint[])`);
  return new Set(rows.flat());
}
