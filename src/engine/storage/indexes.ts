import type { Database } from '../../platform/database/database.js';
import { DATA_SCHEMA } from '../../platform/database/schemas.js';
import { identifier, join, sql, type Sql } from '../../platform/sql.js';
import { byId } from '../model.js';
import { indexedValue } from './indexed-value.js';
import { analyze, column, columnName, segmentName, segmentTable } from './physical.js';
import { analyzeOnce, idArray, indexLater, SEGMENT_JSON, type Segment } from './segment.js';
import type { Shape } from './shape.js';
import { ifFree } from './table-locks.js';

/** The attributes that the Index Scheme gives an index in segment `s` of stored table `t`. */
const WANTED = sql`array(
  select attribute_id from unnest(s.attribute_ids) attribute_id where t.shape -> 'indexed' @> to_jsonb(attribute_id) and (
    t.shape ->> 'indexScheme' in ('all', 'partitioned')
    or exists (select from millrace.shown_segment where id = s.id)
    or t.shape ->> 'indexScheme' = 'superseded' and s.versions && t.active_versions and exists (
      select from millrace.supersession where table_id = t.id and version >= lower(s.versions) and version < upper(s.versions))
  ) order by attribute_id)`;

interface Wanted {
  readonly segment: Segment;
  readonly shape: Shape;
  readonly attributeIds: readonly number[];
}

/**
 * Builds the indexes that the segment lacks, for which its writers wait and its readers do not. Dropping one keeps
 * readers out, so the statements for those that it no longer needs are left to the caller.
 */
export async function buildIndexes(db: Database, segmentId: number): Promise<Sql[]> {
  // The row's lock makes a worker and a publish take turns. The shape is read after any wait for it.
  if ((await db.execute(sql`update millrace.segment set indexed = true where id = ${segmentId}`)) === 0) return [];
  const wanted = await db.row<Wanted>(sql`
    update millrace.segment s set indexed_attribute_ids = ${WANTED} from millrace.stored_table t
    where s.id = ${segmentId} and t.id = s.table_id
    returning ${SEGMENT_JSON} as segment, t.shape, s.indexed_attribute_ids as "attributeIds"`);
  const rows = await db.rows<{ name: string }>(sql`
    select relname as name from pg_index join pg_class on oid = indexrelid
    where indrelid = ${segmentTable(segmentId).text}::regclass and not indisprimary`);
  const [present, indexes] = [rows.map(({ name }) => name), indexesOf(wanted)];
  const lacking = [...indexes].filter(([name]) => !present.includes(name));
  for (const [, statement] of lacking) await db.execute(statement);
  // An index on an expression has statistics of its own.
  if (lacking.length > 0 && wanted.attributeIds.length > 0) await analyze(db, segmentId);
  return present
    .filter((name) => !indexes.has(name) && (wanted.shape.indexScheme === 'none' || /_a\d+$/.test(name)))
    .map((name) => sql`drop index if exists ${identifier(DATA_SCHEMA, name)}`);
}

function indexesOf({ segment: { id, own }, shape, attributeIds }: Wanted): Map<string, Sql> {
  const index = (suffix: string, values: Sql, kind = sql`index`): [string, Sql] => {
    const name = `${segmentName(id)}_${suffix}`;
    return [name, sql`create ${kind} ${identifier(name)} on ${segmentTable(id)} (${values})`];
  };
  if (shape.indexScheme === 'none') return new Map();
  const order = own ? sql`_position` : sql`_place`;
  return new Map([
    index('order', order, own ? sql`unique index` : sql`index`),
    ...(!own || own.carriesUids ? [index('uid', own ? sql`_uid` : sql`_uid, _version`)] : []),
    ...attributeIds.map((attributeId) =>
      index(
        columnName(attributeId),
        join([indexedValue(column(attributeId), byId(shape.columns, attributeId)), order]),
      ),
    ),
  ]);
}

/** A worker's job. An index that cannot be dropped now, since the segment is being read, is left for `reindexLater`. */
export async function indexSegment(db: Database, segmentId: number): Promise<void> {
  await analyzeOnce(db, [segmentId]);
  await db.transaction(async (transaction) => {
    const drops = await buildIndexes(transaction, segmentId);
    if (drops.length === 0 || (await ifFree(transaction, (attempt) => attempt.execute(join(drops, sql`;`))))) return;
    await transaction.execute(sql`
      update millrace.segment set indexed_attribute_ids = indexed_attribute_ids || ${idArray([0])} where id = ${segmentId}`);
  });
}

/** For the segments that have entered or left their table's default range, as by a newer recordset or a rollback. */
export async function reindexLater(db: Database): Promise<void> {
  await db.transaction(async (transaction) => {
    const due = await transaction.rows<{ id: number }>(sql`
      update millrace.segment set indexed = false where id in (
        select s.id from millrace.stored_table t join millrace.segment s on s.table_id = t.id
        where (t.shape -> 'indexed' <> '[]' or s.indexed_attribute_ids <> '{}') and s.indexed and not t.deleted
          and s.indexed_attribute_ids <> ${WANTED}
        for no key update of s skip locked)
      returning id`);
    for (const { id } of due) await indexLater(transaction, id);
  });
}
