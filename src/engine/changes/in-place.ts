import type { Database } from '../../platform/database/database.js';
import { join, sql, type Sql } from '../../platform/sql.js';
import { columnType } from '../../platform/value-type.js';
import { touchFamilies } from '../recordsets/in-force.js';
import { supersedeSql } from '../recordsets/supersede.js';
import { column, segmentTable } from '../storage/physical.js';
import { idArray, type Segment } from '../storage/segment.js';
import { withoutQueueing } from '../storage/table-locks.js';
import { changesValue, keyPlaces, type Draft, type Editing } from './draft.js';
import { attributeColumns, listedSql, WHOLE, type ListedColumn } from './listed.js';

const VERSION: ListedColumn<Draft> = { name: 'version', type: WHOLE, of: ({ old }) => old?.version };

/** Overwrites and deletes stored records, for a table whose changes are not audited. Every draft has an old version. */
export async function writeInPlace(db: Database, editing: Editing, drafts: readonly Draft[]): Promise<void> {
  const { table, pinned, actor, time } = editing;
  const holderOf = ({ old }: Draft): number | undefined =>
    pinned.segments.find(({ own }) => own && old && own.recordsetId === old.parentId && old.version <= own.lastVersion)
      ?.id;
  for (const segment of new Map(pinned.segments.map((each) => [each.id, each])).values()) {
    const held = drafts.filter((draft) => holderOf(draft) === (segment.own ? segment.id : undefined));
    const [updates, deletes] = (['update', 'delete'] as const).map((action) =>
      held.filter(({ change }) => change.action === action),
    );
    if (updates?.length) await overwrite(db, editing, segment, updates);
    if (deletes?.length) await remove(db, editing, segment, deletes);
  }
  await db.execute(sql`
    insert into millrace.overwrite (table_id, version, time, actor_name)
    select ${table.id}, version, ${time}, ${actor.name} from (${versionsSql(drafts)}) changed
    on conflict (table_id, version) do update set time = excluded.time, actor_name = excluded.actor_name`);
  if (drafts.some((draft) => keyPlaces(editing).some((at) => changesValue(draft, at))))
    await db.execute(sql`update millrace.key_counter set seen_version = 0 where table_id = ${table.id}`);
  await touchFamilies(db, table.id, [...new Set(drafts.flatMap(({ old }) => old?.parentId ?? []))]);
}

/** So that the next run or import can say how many changes it replaces. One that also inserts counts by its recordset. */
export async function countInPlace(db: Database, drafts: readonly Draft[]): Promise<void> {
  const parentIds = new Set(drafts.flatMap(({ old }) => old?.parentId ?? []));
  await db.execute(sql`
    update millrace.family set changes_in_place = changes_in_place + 1 where parent_id = any (${idArray([...parentIds])})`);
}

function versionsSql(drafts: readonly Draft[]): Sql {
  return listedSql(drafts, [VERSION]);
}

function isVersion({ own }: Segment): Sql {
  return own ? sql`_position = changed.version - ${own.offset}` : sql`_version = changed.version`;
}

async function overwrite(db: Database, editing: Editing, segment: Segment, drafts: readonly Draft[]): Promise<void> {
  const { table, attributes } = editing;
  const isChanged = (_: unknown, at: number): boolean => drafts.some((draft) => changesValue(draft, at));
  const changed = attributes.filter(isChanged);
  const lacking = changed.filter(({ id }) => !segment.attributeIds.includes(id));
  if (lacking.length > 0) {
    // A column may be left from when the attribute was last stored.
    const added = lacking.map(
      (each) => sql`drop column if exists ${column(each.id)}, add column ${column(each.id)} ${columnType(each)}`,
    );
    await withoutQueueing(db, table, sql`alter table ${segmentTable(segment.id)} ${join(added)}`);
    await db.execute(sql`
      update millrace.segment set attribute_ids = attribute_ids || ${idArray(lacking.map(({ id }) => id))} where id = ${segment.id}`);
  }
  const listed = listedSql(drafts, [VERSION, ...attributeColumns(attributes).filter(isChanged)]);
  await db.execute(sql`
    update ${segmentTable(segment.id)} set ${join(changed.map(({ id }) => sql`${column(id)} = changed.${column(id)}`))}
    from (${listed}) changed where ${isVersion(segment)}`);
}

/** A deleted version supersedes itself, so that whatever was about to build on it is refused. */
async function remove(db: Database, { table }: Editing, segment: Segment, drafts: readonly Draft[]): Promise<void> {
  const { own } = segment;
  const origin = own ? sql`${own.recordsetId}, ${own.recordsetId}` : sql`_recordset, _parent`;
  const lost = (key: Sql): Sql => sql`(select ${key}, count(*) as records from gone group by ${key}) lost`;
  await db.execute(sql`
    with gone (version, recordset_id, parent_id) as (
      delete from ${segmentTable(segment.id)} using (${versionsSql(drafts)}) changed where ${isVersion(segment)}
      returning changed.version, ${origin}
    ), marked as (${supersedeSql(table.id, sql`select version, version as by_version from gone`)}),
    effects as (
      update millrace.effect e set records = e.records - lost.records, active_records = e.active_records - lost.records
      from ${lost(sql`recordset_id, parent_id`)} where (e.recordset_id, e.parent_id) = (lost.recordset_id, lost.parent_id)
    ), families as (
      update millrace.family f set records = f.records - lost.records, active_records = f.active_records - lost.records
      from ${lost(sql`parent_id`)} where f.parent_id = lost.parent_id
    ), recordsets as (
      update millrace.recordset r set records = r.records - lost.records from ${lost(sql`recordset_id`)} where r.id = lost.recordset_id
    ), segments as (
      update millrace.segment set records = records - (select count(*) from gone) where id = ${segment.id} and ${own !== null}
    )
    update millrace.stored_table set active_records = active_records - (select count(*) from gone),
      loose_records = loose_records - (select count(*) from gone where parent_id < 0)
    where id = ${table.id}`);
}
