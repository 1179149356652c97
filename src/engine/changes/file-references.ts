import type { Database } from '../../platform/database/database.js';
import { sql } from '../../platform/sql.js';
import { FILE } from '../files/file-attributes.js';
import { storedAttributes, tableOf, UID, type Attribute, type Table } from '../model.js';
import { column } from '../storage/physical.js';
import { pin } from '../storage/pin.js';
import { recordsSql, storedColumn } from '../storage/records.js';
import type { Objection } from './change.js';
import { changesValue, type Draft, type Editing } from './draft.js';
import { arrayText } from './listed.js';

/** A File attribute must lead to a file: none that it refers to is deleted, and none that is missing is typed. */
export async function fileObjections(db: Database, editing: Editing, drafts: readonly Draft[]): Promise<Objection[]> {
  return editing.table.holdsFiles ? stillUsed(db, editing, drafts) : leadingNowhere(db, editing, drafts);
}

async function stillUsed(db: Database, { model, table }: Editing, drafts: readonly Draft[]): Promise<Objection[]> {
  const deleted = drafts.flatMap(({ change, old, index }) =>
    change.action === 'delete' && old ? { index, uid: old.uid } : [],
  );
  const [objections, uids] = [[] as Objection[], deleted.map(({ uid }) => uid)];
  for (const user of deleted.length > 0 ? model.tables.values() : []) {
    for (const attribute of storedAttributes(user)) {
      if (attribute.holds !== 'file' || attribute.fileTableId !== table.id) continue;
      const used = await valuesHeld(db, user, attribute, uids);
      const message = `The file cannot be deleted while ${attribute.name} of a record of ${user.name} refers to it.`;
      for (const { index, uid } of deleted) if (used.has(uid)) objections.push({ index, attributeId: null, message });
    }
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
async function valuesHeld(db: Database, table: Table, attribute: Attribute, values: string[]): Promise<Set<unknown>> {
  const pinned = await pin(db, table.id, table.defaultDataRange);
  // While a change of type waits to be published, the column still holds the old one.
  if (storedColumn(pinned, attribute).type !== 'integer') return new Set();
  const rows = await db.textRows(sql`
    select distinct ${column(attribute.id)} from (${recordsSql(pinned, [attribute])}) records
    where ${column(attribute.id)} = any (${arrayText(values)}::bigint[])`);
  return new Set(rows.flat());
}
