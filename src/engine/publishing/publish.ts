import { isDeepStrictEqual } from 'node:util';
import type { Database } from '../../platform/database/database.js';
import { join, sql } from '../../platform/sql.js';
import { UserError } from '../../platform/user-error.js';
import { columnType, storageType } from '../../platform/value-type.js';
import { counted } from '../../platform/wording.js';
import type { Problem, Table } from '../model.js';
import { KeyError, keyAttributes, pinnedKeysSql, requireUniqueKey } from '../recordsets/primary-key.js';
import { column, segmentTable } from '../storage/physical.js';
import { pin } from '../storage/pin.js';
import { idArray, segmentsOf } from '../storage/segment.js';
import { fitsShape, shapeOf, type Shape } from '../storage/shape.js';
import { lockStoredTable, storedTable, type PublishFailure } from '../storage/stored-table.js';
import { lockShape, withoutQueueing } from '../storage/table-locks.js';
import { findLosses } from './losses.js';
import { rewriteSegment, type Retyping } from './rewrite-segment.js';
import { publishError } from './status.js';

/** Brings the table's storage into line with its definition, inside the caller's transaction, or refuses. */
export async function publishTable(db: Database, table: Table): Promise<void> {
  if (fitsShape(table, (await storedTable(db, table.id)).shape)) return;
  await lockShape(db, table);
  const { shape: before } = await lockStoredTable(db, table.id);
  const after = shapeOf(table);
  const losses = await findLosses(db, table);
  if (losses.length > 0) throw publishError(table, losses);

  const retypings = retypingsBetween(before, after);
  const outdated = (await segmentsOf(db, table.id)).filter(({ attributeIds }) =>
    retypings.some(({ from }) => attributeIds.includes(from.id)),
  );
  for (const segment of outdated) await rewriteSegment(db, segment, retypings);
  await db.execute(sql`
    update millrace.stored_table set shape = ${JSON.stringify(after)}, failure = null, data_version = data_version + 1
    where id = ${table.id}`);
  const keyChanged = !isDeepStrictEqual([before.key, before.keySpansRecordsets], [after.key, after.keySpansRecordsets]);
  // A conversion can make two keys one: "1.0" and "1.00" are the same number.
  const keyRetyped = retypings.some(({ from }) => after.key.includes(from.id));
  if (keyRetyped) await db.execute(sql`update millrace.recordset set checked_key = '{}' where table_id = ${table.id}`);
  if (after.key.length > 0 && (keyChanged || keyRetyped)) await checkNewKey(db, table);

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
    delete from millrace.recordset where table_id = ${table.id}`);
}

function retypingsBetween(before: Shape, after: Shape): Retyping[] {
  return before.columns.flatMap((from) => {
    const to = after.columns.find(({ id }) => id === from.id);
    return to && storageType(from).text !== storageType(to).text ? [{ from, to }] : [];
  });
}

/** Own segments need no change: they read as null for an attribute that they have no column for. */
async function alterSharedSegment(db: Database, table: Table, before: Shape, after: Shape): Promise<void> {
  const lacks = (shape: Shape, id: number): boolean => !shape.columns.some((stored) => stored.id === id);
  const changes = [
    ...before.columns.filter(({ id }) => lacks(after, id)).map(({ id }) => sql`drop column ${column(id)}`),
    ...after.columns
      .filter(({ id }) => lacks(before, id))
      .map((added) => sql`add column ${column(added.id)} ${columnType(added)}`),
  ];
  if (changes.length === 0) return;
  const { sharedSegmentId } = await storedTable(db, table.id);
  await withoutQueueing(db, table, sql`alter table ${segmentTable(sharedSegmentId)} ${join(changes)}`);
  await db.execute(
    sql`update millrace.segment set attribute_ids = ${idArray(after.columns.map(({ id }) => id))} where id = ${sharedSegmentId}`,
  );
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
