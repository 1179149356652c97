import { isDeepStrictEqual } from 'node:util';
import type { Database } from '../../platform/database/database.js';
import { join, sql, type Sql } from '../../platform/sql.js';
import { UserError } from '../../platform/user-error.js';
import { columnType } from '../../platform/value-type.js';
import { inUsersWords } from '../activity/failure.js';
import type { Problem, Table } from '../model.js';
import { KeyError, keyAttributes, pinnedKeysSql, requireUniqueKey } from '../recordsets/primary-key.js';
import { buildIndexes } from '../storage/indexes.js';
import { column, segmentTable } from '../storage/physical.js';
import { pin } from '../storage/pin.js';
import { idArray, segmentsOf } from '../storage/segment.js';
import { fitsShape, shapeOf, type Shape, type StoredColumn } from '../storage/shape.js';
import { lockStoredTable, storedTable, type PublishFailure } from '../storage/stored-table.js';
import { lockShape, withoutQueueing } from '../storage/table-locks.js';
import { endConsent } from './consent.js';
import { convertValues } from './convert-values.js';
import { lockView, publishView } from './database-view.js';
import type { OldValues } from './old-values.js';
import { publishError } from './status.js';

/** PostgreSQL's limit for one table. A dropped column still counts. */
const MAX_COLUMNS = 1600;

/** The steps that keep readers out until the commit. They are brief, and must come last in the transaction. */
export type Finish = () => Promise<void>;

/** Brings the table's storage into line with its definition, inside the caller's transaction, or refuses. */
export async function publishTable(db: Database, table: Table, old?: OldValues): Promise<void> {
  const finish = await beginPublishing(db, table, old);
  await finish();
}

/** Does the long part of publishing, during which the table can be read as it was. */
export async function beginPublishing(db: Database, table: Table, old?: OldValues): Promise<Finish> {
  if (!old && fitsShape(table, (await storedTable(db, table.id)).shape)) return () => Promise.resolve();
  await lockShape(db, table);
  try {
    return await reshape(db, table, old);
  } catch (error) {
    const limit = inUsersWords(error);
    if (limit === error || !(limit instanceof UserError)) throw error;
    throw publishError(table, [
      { tableId: table.id, objectId: table.id, property: 'attributes', message: limit.message },
    ]);
  }
}

async function reshape(db: Database, table: Table, old: OldValues | undefined): Promise<Finish> {
  const stored = await lockStoredTable(db, table.id);
  const [before, after] = [stored.shape, shapeOf(table)];
  const differs = (...parts: (keyof Shape)[]): boolean =>
    parts.some((part) => !isDeepStrictEqual(before[part], after[part]));
  const renewShared = (await columnsUsed(db, stored.sharedSegmentId)) + onlyIn(after, before).length > MAX_COLUMNS;
  const converted = await convertValues(db, table, stored, { old, renewShared });
  await db.execute(sql`
    update millrace.stored_table set shape = ${JSON.stringify(after)}, failure = null, data_version = data_version + 1
    where id = ${table.id}`);
  // A conversion can make two keys one: "1.0" and "1.00" are the same number.
  const keyConverted = converted.attributeIds.some((id) => after.key.includes(id));
  if (after.key.length > 0 && (differs('key', 'keySpansRecordsets') || keyConverted)) {
    await checkNewKey(db, table);
    await db.execute(sql`update millrace.stored_table set retraceable_since = data_version where id = ${table.id}`);
  }
  const reindexes = differs('indexScheme', 'indexed') || (after.indexed.length > 0 && differs('range'));
  const toIndex = reindexes ? (await segmentsOf(db, table.id)).map(({ id }) => id) : converted.segmentIds;
  const drops: Sql[] = [];
  for (const id of toIndex) drops.push(...(await buildIndexes(db, id)));

  return async () => {
    if (before.view) await lockView(db, table);
    const { sharedSegmentId } = await storedTable(db, table.id);
    const alter = async (changes: Sql[]): Promise<void> => {
      if (changes.length > 0)
        await withoutQueueing(db, table, sql`alter table ${segmentTable(sharedSegmentId)} ${join(changes)}`);
    };
    // Own segments read as null for an attribute that they lack. A shared one that has just been copied needs less.
    await alter(onlyIn(after, before).map((added) => sql`add if not exists ${column(added.id)} ${columnType(added)}`));
    if (differs('columns')) await noteColumns(db, table.id, after);
    if (before.view ?? after.view) await publishView(db, table);
    await alter(onlyIn(before, after).map(({ id }) => sql`drop column if exists ${column(id)}`));
    if (reindexes) await buildIndexes(db, sharedSegmentId);
    for (const drop of drops) await withoutQueueing(db, table, drop);
    await endConsent(db, table);
  };
}

/** Keeps the reason for the tab to show. Call it after the failed transaction has ended. */
export async function recordPublishFailure(db: Database, table: Table, problem: Problem): Promise<void> {
  const failure: PublishFailure = { shape: shapeOf(table), problem };
  await db.execute(sql`update millrace.stored_table set failure = ${JSON.stringify(failure)} where id = ${table.id}`);
}

/** Before another try. */
export async function forgetPublishFailure(db: Database, tableId: number): Promise<void> {
  await db.execute(sql`update millrace.stored_table set failure = null where id = ${tableId} and failure is not null`);
}

function onlyIn(shape: Shape, other: Shape): StoredColumn[] {
  return shape.columns.filter((stored) => !other.columns.some(({ id }) => id === stored.id));
}

async function columnsUsed(db: Database, segmentId: number): Promise<number> {
  const { relnatts } = await db.row<{ relnatts: number }>(
    sql`select relnatts from pg_class where oid = ${segmentTable(segmentId).text}::regclass`,
  );
  return relnatts;
}

/** An attribute that was made Local may come back, and with another type than an own segment's old column. */
async function noteColumns(db: Database, tableId: number, { columns }: Shape): Promise<void> {
  const stored = idArray(columns.map(({ id }) => id));
  await db.execute(sql`
    update millrace.segment set attribute_ids = ${stored} where table_id = ${tableId} and recordset_id is null;
    update millrace.segment set attribute_ids = array(select id from unnest(attribute_ids) id where id = any (${stored}))
    where table_id = ${tableId} and not attribute_ids <@ ${stored}`);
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
