import type { Database } from '../../platform/database/database.js';
import { sql, type Sql } from '../../platform/sql.js';
import type { Model } from '../model.js';
import { writeAmendment, type Tally } from '../recordsets/amend.js';
import { definitionId } from '../recordsets/definition.js';
import { pin } from '../storage/pin.js';
import type { StoredTable } from '../storage/stored-table.js';
import type { Saved } from './change.js';
import { changesValue, keyPlaces, type Draft, type Editing } from './draft.js';
import { isAudited } from './editable.js';
import { countInPlace, writeInPlace } from './in-place.js';
import { carryToInserts, followKept, keptAttributes, noteKeptSql } from './kept.js';
import { attributeColumns, listedSql, TRUTH, WHOLE } from './listed.js';
import { isKeptOnly } from './prepare.js';

const FEW_RECORDS = 10;

/** Stores one table's prepared records. Even without auditing, new records need a recordset to arrive in. */
export async function write(
  db: Database,
  editing: Editing,
  stored: StoredTable,
  drafts: readonly Draft[],
  note: string | null,
): Promise<Saved> {
  const { table } = editing;
  const inPlace = isAudited(table) ? [] : drafts.filter(({ old }) => old);
  const added = isAudited(table) ? drafts : drafts.filter(({ old }) => !old);
  if (drafts.length > 0) await followKept(db, table, stored);
  const recordsetId = added.length > 0 ? await amend(db, editing, stored, added, note) : null;
  if (inPlace.length > 0) await writeInPlace(db, editing, inPlace);
  const unkept = inPlace.filter((draft) => !isKeptOnly(editing, draft));
  if (recordsetId === null && unkept.length > 0) await countInPlace(db, unkept);
  await noteKept(db, editing, added, recordsetId);
  await noteKept(db, editing, inPlace, null);
  if (added.some(({ old }) => !old)) await carryToInserts(db, table, stored);
  const count = (action: string): number => drafts.filter(({ change }) => change.action === action).length;
  return {
    tableId: table.id,
    recordsetId,
    inserted: count('insert'),
    updated: count('update'),
    deleted: count('delete'),
  };
}

async function amend(
  db: Database,
  editing: Editing,
  stored: StoredTable,
  drafts: readonly Draft[],
  note: string | null,
): Promise<number> {
  const recordsetId = await begin(db, editing, drafts, note);
  const insertsInto = (await parentOfInserts(db, editing)) ?? -recordsetId;
  const tallies = new Map<number, Tally>();
  for (const { old, change } of drafts) {
    const parentId = old?.parentId ?? insertsInto;
    const { records = 0, inserts = 0, markers = 0 } = tallies.get(parentId) ?? {};
    tallies.set(parentId, {
      parentId,
      records: records + 1,
      inserts: inserts + Number(!old),
      markers: markers + Number(change.action === 'delete'),
    });
  }
  const staged = stagedSql(editing, drafts);
  await writeAmendment(db, stored, {
    recordsetId,
    staged,
    insertsInto,
    tallies: [...tallies.values()],
    isBrief: drafts.length <= FEW_RECORDS,
  });
  return recordsetId;
}

/** The latest run or import of a Latest table, whichever range was being looked at. */
async function parentOfInserts(db: Database, { table, pinned }: Editing): Promise<number | null> {
  if (table.defaultDataRange === 'all') return null;
  return (pinned.parentIds === null ? await pin(db, table.id, 'latest') : pinned).recordsetId;
}

/** The version of each table's definition, by model. It may be one whose transaction did not commit. */
const definitions = new WeakMap<Model, Map<number, number>>();

async function begin(db: Database, editing: Editing, drafts: readonly Draft[], note: string | null): Promise<number> {
  const { model, table, actor, time } = editing;
  const known = definitions.get(model) ?? new Map<number, number>();
  const definition = known.get(table.id) ?? (await definitionId(db, model, table));
  definitions.set(model, known.set(table.id, definition));
  const [begun] = await db.prepared<{ id: number }>(sql`
    insert into millrace.recordset
      (table_id, kind, status, from_date, to_date, actor_name, definition_id, reads, note, in_place, kept_only)
    select ${table.id}, 'manual', 'incomplete', ${time}, ${time}, ${actor.name}, id, '[]',
      ${note}, ${!isAudited(table)}, ${drafts.every((draft) => isKeptOnly(editing, draft))}
    from millrace.definition where id = ${definition} returning id`);
  if (begun) return begun.id;
  known.delete(table.id);
  return begin(db, editing, drafts, note);
}

function stagedSql({ attributes }: Editing, drafts: readonly Draft[]): Sql {
  return listedSql(drafts, [
    { name: '_position', type: WHOLE, of: ({ index }) => index },
    { name: '_source', type: WHOLE, of: () => null },
    { name: '_deletes', type: TRUTH, of: ({ change }) => change.action === 'delete' },
    { name: '_version', type: WHOLE, of: ({ old }) => old?.version },
    { name: '_place', type: WHOLE, of: ({ old }) => old?.place },
    { name: '_parent', type: WHOLE, of: ({ old }) => old?.parentId },
    { name: '_uid', type: WHOLE, of: ({ old, change }) => (change.action === 'insert' ? change.uid : old?.uid) },
    ...attributeColumns(attributes),
  ]);
}

async function noteKept(
  db: Database,
  editing: Editing,
  drafts: readonly Draft[],
  recordsetId: number | null,
): Promise<void> {
  const { table, attributes } = editing;
  const key = keyPlaces(editing);
  for (const attribute of keptAttributes(table)) {
    const at = attributes.indexOf(attribute);
    const isGivenEmpty = ({ change }: Draft): boolean => change.action === 'insert' && change.values.has(attribute.id);
    const isRekeyed = (draft: Draft): boolean => key.some((each) => changesValue(draft, each));
    const noted = drafts.filter(
      (draft) => changesValue(draft, at) || (draft.values[at] === null ? isGivenEmpty(draft) : isRekeyed(draft)),
    );
    if (noted.length === 0) continue;
    const columns = attributeColumns(attributes).filter((_, each) => each === at || key.includes(each));
    await db.execute(noteKeptSql(table, attribute, listedSql(noted, columns), recordsetId));
  }
}
