import type { Database } from '../../platform/database/database.js';
import { NOTHING, sql, type Sql } from '../../platform/sql.js';
import { storageType } from '../../platform/value-type.js';
import { counted } from '../../platform/wording.js';
import type { Objection } from '../changes/change.js';
import { changesValue, wordValue, type Draft, type Editing } from '../changes/draft.js';
import { arrayText, listedSql, WHOLE } from '../changes/listed.js';
import { UID, type Attribute, type Model, type Table } from '../model.js';
import { pin } from '../storage/pin.js';
import { storedColumn } from '../storage/records.js';
import { holdAndLock } from '../storage/stored-table.js';
import { recordsHavingSql } from './having.js';
import { faultsFrom, faultsInto, linksFrom, linksTo, type Link } from './links.js';

/** One table's share of a save, not yet written. */
export interface Part {
  readonly editing: Editing;
  readonly drafts: readonly Draft[];
}

/**
 * Locks the tables of a save together with those at the other ends of their relationships, in order of id. So no two
 * saves can at once delete a record and make another refer to it.
 */
export async function lockRelated(db: Database, model: Model, tableIds: readonly number[]): Promise<void> {
  const tables = tableIds.flatMap((id) => model.tables.get(id) ?? []);
  const links = tables.flatMap((table) => [...linksFrom(model, table), ...linksTo(model, table)]);
  if (links.length === 0) return;
  const ids = new Set([...tables, ...links.flatMap(({ table, target }) => [table, target])].map(({ id }) => id));
  for (const id of [...ids].sort((a, b) => a - b)) await holdAndLock(db, id);
}

/** The part's changes that would leave a foreign key naming no record, once all the save's parts are written. */
export async function relationObjections(db: Database, part: Part, parts: readonly Part[]): Promise<Objection[]> {
  const { model, table } = part.editing;
  const found = [await uncheckable(db, part), unverifiable(part)];
  for (const link of linksFrom(model, table)) found.push(await namingNothing(db, link, part, parts));
  for (const link of linksTo(model, table)) found.push(await stillReferredTo(db, link, part, parts));
  return found.flat();
}

/** While nothing can tell what refers to the table's records, none is deleted or given another primary key. */
async function uncheckable(db: Database, { editing, drafts }: Part): Promise<Objection[]> {
  const { model, table, attributes } = editing;
  const changesKey = (draft: Draft): boolean =>
    attributes.some(({ primaryKey }, at) => primaryKey && changesValue(draft, at));
  const leaving = drafts.filter((draft) => draft.old && (!isLiving(draft) || changesKey(draft)));
  if (leaving.length === 0) return [];
  const reasons = faultsInto(model, table);
  for (const { table: referrer, foreignKey } of linksTo(model, table)) {
    const stored = storedColumn(await pin(db, referrer.id, referrer.defaultDataRange), foreignKey);
    if (storageType(stored).text !== storageType(foreignKey).text)
      reasons.push(`${referrer.name}, which refers to it, has not been published.`);
  }
  if (reasons.length === 0) return [];
  return leaving.map((draft) => ({
    index: draft.index,
    attributeId: null,
    message: `${isLiving(draft) ? 'Its key cannot be changed' : 'This record cannot be deleted'} while ${reasons[0]}`,
  }));
}

/** While nothing can tell whether a foreign key names a record, it takes no new value. */
function unverifiable({ editing: { model, table, attributes }, drafts }: Part): Objection[] {
  return faultsFrom(model, table).flatMap(({ foreignKeyId, reason }) => {
    const at = attributes.findIndex(({ id }) => id === foreignKeyId);
    const message = `${attributes[at]?.name} cannot be set while ${reason}`;
    return (at < 0 ? [] : drafts.filter((draft) => setsValue(draft, at))).map(({ index }) => ({
      index,
      attributeId: foreignKeyId,
      message,
    }));
  });
}

function setsValue(draft: Draft, at: number): boolean {
  return isLiving(draft) && changesValue(draft, at) && draft.values[at] !== null;
}

/** Only a value that the save sets is checked: what an import or a run left does not stop another correction. */
async function namingNothing(db: Database, link: Link, part: Part, parts: readonly Part[]): Promise<Objection[]> {
  const { foreignKey, target, key } = link;
  const { editing, drafts } = part;
  const at = editing.attributes.indexOf(foreignKey);
  const given = drafts.filter((draft) => setsValue(draft, at));
  const holders = await countAfter(
    db,
    target,
    key,
    given.flatMap(({ values }) => values[at] ?? []),
    parts,
  );
  return given.flatMap(({ index, values }) => {
    if (holders.has(values[at] ?? '')) return [];
    const message = `${foreignKey.name}: ${target.name} has no record with the ${key.name} ${wordValue(editing, foreignKey, values[at])}.`;
    return { index, attributeId: foreignKey.id, message };
  });
}

async function stillReferredTo(db: Database, link: Link, part: Part, parts: readonly Part[]): Promise<Objection[]> {
  const { table, foreignKey, target, key } = link;
  const { editing } = part;
  const at = editing.attributes.indexOf(key);
  const oldKey = ({ old }: Draft): string | null | undefined => (key === UID ? old?.uid : old?.values[at]);
  const leaving = (await inDefaultRange(db, part)).filter(
    (draft) => oldKey(draft) != null && (!isLiving(draft) || (key !== UID && changesValue(draft, at))),
  );
  const keys = leaving.flatMap((draft) => oldKey(draft) ?? []);
  const retaken = await countAfter(db, target, key, keys, parts);
  const referrers = await countAfter(
    db,
    table,
    foreignKey,
    keys.filter((each) => !retaken.has(each)),
    parts,
  );
  return leaving.flatMap((draft) => {
    const count = referrers.get(oldKey(draft) ?? '');
    if (!count) return [];
    const what = isLiving(draft) ? `${key.name} cannot be changed` : 'This record cannot be deleted';
    const message = `${what} while ${counted(count, 'record')} of ${table.name} ${count === 1 ? 'refers' : 'refer'} to it by ${foreignKey.name}.`;
    return { index: draft.index, attributeId: isLiving(draft) ? key.id : null, message };
  });
}

/** How many active records of the table's default range will have each of the values. One that none will have is left out. */
async function countAfter(
  db: Database,
  table: Table,
  attribute: Attribute,
  values: readonly string[],
  parts: readonly Part[],
): Promise<Map<string, number>> {
  const wanted = [...new Set(values)];
  if (wanted.length === 0) return new Map();
  const part = parts.find(({ editing }) => editing.table.id === table.id);
  const drafts = part ? await inDefaultRange(db, part) : [];
  const at = part?.editing.attributes.indexOf(attribute) ?? -1;
  const replaced = drafts.flatMap(({ old }) => old?.version ?? []);
  const coming = drafts
    .filter(isLiving)
    .flatMap((draft) => (attribute === UID ? uidOf(draft) : draft.values[at]) ?? []);
  const listed = (list: readonly string[]): Sql =>
    listedSql(
      [...list.entries()],
      [
        { name: '_at', type: WHOLE, of: ([place]): number => place },
        { name: '_value', type: attribute, of: ([, value]): string => value },
      ],
    );
  const stored = await recordsHavingSql(db, await pin(db, table.id, table.defaultDataRange), attribute, wanted, []);
  const written = sql`union all select wanted._at from (${listed(wanted)}) wanted join (${listed(coming)}) coming using (_value)`;
  const rows = await db.textRows(sql`
    select _at, count(*) from (
      select _at from (${stored}) stored where _version <> all (${arrayText(replaced)}::bigint[])
      ${coming.length > 0 ? written : NOTHING}
    ) holders group by _at`);
  return new Map(rows.map(([place, count]) => [wanted[Number(place)] ?? '', Number(count)]));
}

/** In a Latest table, a correction of an earlier recordset changes nothing that a relationship sees. */
async function inDefaultRange(db: Database, { editing, drafts }: Part): Promise<readonly Draft[]> {
  const { table, pinned } = editing;
  if (table.defaultDataRange === 'all' || pinned.parentIds !== null) return drafts;
  const { recordsetId } = await pin(db, table.id, 'latest');
  return drafts.filter(({ old }) => !old || old.parentId < 0 || old.parentId === recordsetId);
}

function isLiving({ change }: Draft): boolean {
  return change.action !== 'delete';
}

/** A new record has none until it is written. */
function uidOf({ old, change }: Draft): string | undefined {
  return change.action === 'insert' ? change.uid : old?.uid;
}
