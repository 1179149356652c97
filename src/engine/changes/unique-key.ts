import type { Database } from '../../platform/database/database.js';
import { join, sql, type Sql } from '../../platform/sql.js';
import { keyAttributes, keyColumns } from '../recordsets/primary-key.js';
import { column } from '../storage/physical.js';
import { pin, type Pin, type PinnedSegment } from '../storage/pin.js';
import { isSupersededSql, segmentRecordsSql } from '../storage/records.js';
import type { Objection } from './change.js';
import { changesValue, keyPlaces, wordValue, type Draft, type Editing } from './draft.js';
import { hashSql, indexByHash } from './hash-index.js';
import { attributeColumns, listedSql, WHOLE } from './listed.js';
import { FAILURES_SHOWN } from './rules.js';

/** The drafts whose key is missing, or belongs to another record. Only keys that are new or changed are looked up. */
export async function keyObjections(db: Database, editing: Editing, drafts: readonly Draft[]): Promise<Objection[]> {
  const { table, attributes } = editing;
  const places = keyPlaces(editing);
  const key = keyAttributes(table);
  const isRekeyed = (draft: Draft): boolean => !draft.old || places.some((at) => changesValue(draft, at));
  const rekeyed = key.length > 0 ? drafts.filter((draft) => draft.change.action !== 'delete' && isRekeyed(draft)) : [];
  if (rekeyed.length === 0) return [];
  const missing = rekeyed.flatMap(({ index, values }) =>
    attributes
      .filter(({ primaryKey }, at) => primaryKey && values[at] === null)
      .map(({ id, name }) => ({ index, attributeId: id, message: `${name} is the primary key, so it needs a value.` })),
  );
  if (missing.length > 0) return missing;

  const freed = drafts.flatMap((draft) =>
    draft.old && (draft.change.action === 'delete' || isRekeyed(draft)) ? draft.old.version : [],
  );
  const clashing = new Set<Draft>();
  for (const { pinned, members } of await pictures(db, editing, rekeyed)) {
    for (const draft of await clashes(db, editing, pinned, members, freed)) clashing.add(draft);
  }
  return [...clashing].map(({ index, values }) => {
    const names = key.map(({ name }) => name).join(' and ');
    const words = key.map((attribute, at) => wordValue(editing, attribute, values[places[at] ?? 0])).join(' and ');
    const message = `${names} is the primary key of ${table.name}, and another record has ${words}.`;
    return { index, attributeId: key[0]?.id ?? null, message };
  });
}

/** The sets of records within which the drafts' keys must be unique. In a Latest table, each family makes one. */
async function pictures(
  db: Database,
  { table, pinned }: Editing,
  drafts: readonly Draft[],
): Promise<{ pinned: Pin; members: readonly Draft[] }[]> {
  const isAll = pinned.parentIds === null;
  if (isAll === (table.defaultDataRange === 'all')) return [{ pinned, members: drafts }];
  const main = await pin(db, table.id, table.defaultDataRange);
  const familyOf = ({ old }: Draft): number | null =>
    isAll && old && old.parentId > 0 && old.parentId !== main.recordsetId ? old.parentId : null;
  const found = [];
  for (const id of new Set(drafts.map(familyOf))) {
    found.push({
      pinned: id === null ? main : await pin(db, table.id, { parentIds: [id], loose: true }),
      members: drafts.filter((draft) => familyOf(draft) === id),
    });
  }
  return found;
}

async function clashes(
  db: Database,
  editing: Editing,
  pinned: Pin,
  drafts: readonly Draft[],
  freed: readonly number[],
): Promise<Draft[]> {
  const { table, attributes } = editing;
  const key = keyAttributes(table);
  const segments = await indexByHash(
    db,
    pinned,
    key.map(({ id }) => id),
  );
  const listed = listedSql(drafts, [
    { name: '_position', type: WHOLE, of: ({ index }): number => index },
    ...attributeColumns(attributes).filter((_, at) => attributes[at]?.primaryKey),
  ]);
  const ofDraft = key.map(({ id }) => sql`draft.${column(id)}`);
  const candidates = (segment: PinnedSegment): Sql => {
    const records = segmentRecordsSql(pinned, { ...segment, hasSuperseded: false }, key);
    if (pinned.shape.indexScheme === 'none') return sql`join (${records}) holder using (${keyColumns(table)})`;
    // The fences hold the plan to one probe of each index, whatever PostgreSQL guesses about a hash.
    return sql`, lateral (${records}
      and ${hashSql(key.map(({ id }) => sql`stored.${column(id)}`))} = ${hashSql(ofDraft)} offset 0) holder`;
  };
  const holders = segments.map(
    (segment) => sql`select _position from draft ${candidates(segment)}
      where (${join(key.map(({ id }) => sql`holder.${column(id)}`))}) is not distinct from (${join(ofDraft)})
        and holder._version <> all (${`{${freed.join(',')}}`}::bigint[])
        and (select true where ${isSupersededSql(pinned, sql`holder._version`)}) is null`,
  );
  const repeated = sql`select _position from (
    select _position, row_number() over (partition by ${keyColumns(table)} order by _position) from draft
  ) numbered where row_number > 1`;
  const rows = await db.textRows(sql`
    with draft as materialized (${listed})
    select * from (${join([repeated, ...holders], sql` union all `)}) clashes order by 1 limit ${FAILURES_SHOWN}`);
  const indexes = new Set(rows.map(([index]) => Number(index)));
  return drafts.filter(({ index }) => indexes.has(index));
}
