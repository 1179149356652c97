import { isDeepStrictEqual } from 'node:util';
import type { Database } from '../../platform/database/database.js';
import { join, sql } from '../../platform/sql.js';
import { UserError } from '../../platform/user-error.js';
import { columnType } from '../../platform/value-type.js';
import { counted } from '../../platform/wording.js';
import { inUsersWords } from '../activity/failure.js';
import type { Problem, Table } from '../model.js';
import { KeyError, keyAttributes, pinnedKeysSql, requireUniqueKey } from '../recordsets/primary-key.js';
import { column, segmentTable } from '../storage/physical.js';
import { pin } from '../storage/pin.js';
import { idArray, segmentsOf, type Segment } from '../storage/segment.js';
import { fitsShape, shapeOf, type Shape, type StoredColumn } from '../storage/shape.js';
import { lockStoredTable, storedTable, type PublishFailure } from '../storage/stored-table.js';
import { lockShape, withoutQueueing } from '../storage/table-locks.js';
import { needsConverting } from './conversion.js';
import { findLosses } from './losses.js';
import { rewriteSegment, type Retyping } from './rewrite-segment.js';
import { publishError } from './status.js';

/** PostgreSQL's limit for one table. A dropped column still counts. */
const MAX_COLUMNS = 1600;

/** Brings the table's storage into line with its definition, inside the caller's transaction, or refuses. */
export async function publishTable(db: Database, table: Table): Promise<void> {
  if (fitsShape(table, (await storedTable(db, table.id)).shape)) return;
  await lockShape(db, table);
  try {
    await reshape(db, table);
  } catch (error) {
    const limit = inUsersWords(error);
    if (limit === error || !(limit instanceof UserError)) throw error;
    throw publishError(table, [
      { tableId: table.id, objectId: table.id, property: 'attributes', message: limit.message },
    ]);
  }
}

async function reshape(db: Database, table: Table): Promise<void> {
  const { shape: before, sharedSegmentId } = await lockStoredTable(db, table.id);
  const after = shapeOf(table);
  const losses = await findLosses(db, table);
  if (losses.length > 0) throw publishError(table, losses);

  const retypings = retypingsBetween(before, after);
  const isFull = (await columnsUsed(db, sharedSegmentId)) + onlyIn(after, before).length > MAX_COLUMNS;
  const outdated = (await segmentsOf(db, table.id)).filter(
    ({ own, attributeIds }) => (isFull && !own) || retypings.some(({ from }) => attributeIds.includes(from.id)),
  );
  for (const segment of outdated) await rewriteSegment(db, withoutDeleted(segment, after), retypings);
  await db.execute(sql`
    update millrace.stored_table set shape = ${JSON.stringify(after)}, failure = null, data_version = data_version + 1
    where id = ${table.id}`);
  const keyChanged = !isDeepStrictEqual([before.key, before.keySpansRecordsets], [after.key, after.keySpansRecordsets]);
  // A conversion can make two keys one: "1.0" and "1.00" are the same number.
  const keyRetyped = retypings.some(({ from }) => after.key.includes(from.id));
  if (after.key.length > 0 && (keyChanged || keyRetyped)) {
    await checkNewKey(db, table);
    await db.execute(sql`update millrace.stored_table set retraceable_since = data_version where id = ${table.id}`);
  }

  // Last, since these keep readers out until the commit.
  await alterSharedSegment(db, table, before, after);
  for (const { id } of outdated) await withoutQueueing(db, table, sql`drop table ${segmentTable(id)}`);
}

/** Keeps the reason for the tab to show. Call it after the failed transaction has ended. */
export async function recordPublishFailure(db: Database, table: Table, problem: Problem): Promise<void> {
  const failure: PublishFailure = { shape: shapeOf(table), problem };
  await db.execute(sql`update millrace.stored_table set failure = ${JSON.stringify(failure)} where id = ${table.id}`);
}

/** Removes the storage of a table that holds no record, active or not. */
export async function unpublishTable(db: Database, table: Table): Promise<void> {
  await lockShape(db, table);
  const { records } = await db.row<{ records: number }>(
    sql`select coalesce(sum(records), 0)::float8 as records from millrace.recordset where table_id = ${table.id}`,
  );
  if (records > 0) throw new UserError(`Deleting ${table.name} would lose ${counted(records, 'stored record')}.`);
  for (const { id } of await segmentsOf(db, table.id))
    await withoutQueueing(db, table, sql`drop table ${segmentTable(id)}`);
  await db.execute(sql`
    delete from millrace.stored_table where id = ${table.id};
    delete from millrace.supersession where table_id = ${table.id};
    delete from millrace.recordset where table_id = ${table.id}`);
}

function retypingsBetween(before: Shape, after: Shape): Retyping[] {
  return before.columns.flatMap((from) => {
    const to = after.columns.find(({ id }) => id === from.id);
    return to && needsConverting(from, to) ? [{ from, to }] : [];
  });
}

function onlyIn(shape: Shape, other: Shape): StoredColumn[] {
  return shape.columns.filter((stored) => !other.columns.some(({ id }) => id === stored.id));
}

function withoutDeleted(segment: Segment, { columns }: Shape): Segment {
  return { ...segment, attributeIds: segment.attributeIds.filter((id) => columns.some((stored) => stored.id === id)) };
}

async function columnsUsed(db: Database, segmentId: number): Promise<number> {
  const { relnatts } = await db.row<{ relnatts: number }>(
    sql`select relnatts from pg_class where oid = ${segmentTable(segmentId).text}::regclass`,
  );
  return relnatts;
}

/** Own segments need no change: they read as null for an attribute that they have no column for. */
async function alterSharedSegment(db: Database, table: Table, before: Shape, after: Shape): Promise<void> {
  const changes = [
    // A segment that has just been rewritten lacks them already.
    ...onlyIn(before, after).map(({ id }) => sql`drop column if exists ${column(id)}`),
    ...onlyIn(after, before).map((added) => sql`add column ${column(added.id)} ${columnType(added)}`),
  ];
  if (changes.length === 0) return;
  const { sharedSegmentId } = await storedTable(db, table.id);
  await withoutQueueing(db, table, sql`alter table ${segmentTable(sharedSegmentId)} ${join(changes)}`);
  // An attribute that was made Local may come back, and with another type than an own segment's old column.
  const stored = idArray(after.columns.map(({ id }) => id));
  await db.execute(sql`
    update millrace.segment set attribute_ids = ${stored} where id = ${sharedSegmentId};
    update millrace.segment set attribute_ids = array(select id from unnest(attribute_ids) id where id = any (${stored}))
    where table_id = ${table.id} and not attribute_ids <@ ${stored}`);
}

async function checkNewKey(db: Database, table: Table): Promise<void> {
  try {
    await requireUniqueKey(db, table, pinnedKeysSql(table, await pin(db, table.id, table.defaultDataRange)));
  } catch (error) {
    if (!(error instanceof KeyError)) throw error;
    const objectId = keyAttributes(table)[0]?.id ?? table.id;
    throw publishError(table, [{ tableId: table.id, objectId, property: 'primaryKey', message: error.message }]);
  }
}
