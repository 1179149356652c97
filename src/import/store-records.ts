import type { Tracker } from '../engine/activity/tracker.js';
import { addColumns } from '../engine/importing/copy-rows.js';
import { holdRules, type Staged } from '../engine/importing/hold-rules.js';
import { countMatched, matchByKey, requireUsableKeys, type KeyedFile } from '../engine/importing/match-by-key.js';
import { overwrittenChanges } from '../engine/importing/overwritten-changes.js';
import { storedAttributes, UID, type Attribute } from '../engine/model.js';
import { amendRecords } from '../engine/recordsets/amend.js';
import { completeRecordset } from '../engine/recordsets/complete.js';
import { keyAttributes, pinnedKeysSql, requireUniqueKey } from '../engine/recordsets/primary-key.js';
import type { Recordset } from '../engine/recordsets/recordset.entity.js';
import { replacedChanges, replacedChangesWarning } from '../engine/runs/replaced-changes.js';
import { analyze, column, segmentTable } from '../engine/storage/physical.js';
import { pin } from '../engine/storage/pin.js';
import { lockStoredTable } from '../engine/storage/stored-table.js';
import type { Definitions, TableDefinition } from '../model/definitions.js';
import type { Context } from '../platform/context.js';
import { sql } from '../platform/sql.js';
import { counted, formatCount } from '../platform/wording.js';
import { givenAttributes } from './read-request.js';

/** A file's records in a segment, on their way into a recordset. */
export interface Loading extends Staged {
  readonly model: Definitions;
  readonly table: TableDefinition;
  readonly recordset: Recordset;
  /** The attributes that the segment has a column for. */
  readonly attributeIds: readonly number[];
  readonly records: number;
  readonly firstLine: number;
  readonly lastLine: number;
  /** Empty unless the file updates by key. */
  readonly key: readonly Attribute[];
}

export interface Stored {
  /** The rows that were not rejected. */
  readonly rows: number;
  /** What an update by key did with them. */
  readonly detail?: string;
}

/** Completes the recordset: one that replaces the picture or adds to it, or by key one that amends it. */
export async function storeRecords(context: Context, tracker: Tracker, loading: Loading): Promise<Stored> {
  const { db } = context;
  const { model, table, key, segmentId } = loading;
  if (key.length === 0) return storeWhole(context, tracker, loading);
  const file = { ...loading, given: givenAttributes(model, table, loading.attributeIds) };
  await requireUsableKeys(db, file);
  await analyze(db, segmentId);
  // Matching comes under the lock, or two files at once could each add the same key.
  await lockStoredTable(db, table.id);
  const pinned = await pin(db, table.id, table.defaultDataRange);
  if (pinned.records > 0 || pinned.recordsetId !== null) return amend(context, tracker, file);
  if (key.includes(UID)) await db.execute(sql`alter table ${segmentTable(segmentId)} drop ${column(UID.id)}`);
  return storeWhole(context, tracker, loading);
}

async function storeWhole(context: Context, tracker: Tracker, loading: Loading): Promise<Stored> {
  const { db } = context;
  const { model, table, recordset, attributeIds, firstLine: firstPosition, lastLine: lastPosition } = loading;
  const absent = storedAttributes(table).filter(({ id }) => !attributeIds.includes(id));
  await addColumns(db, loading.segmentId, absent);
  const { segmentId, removed } = await holdRules(context, model, table, loading);
  const records = loading.records - removed;
  await lockStoredTable(db, table.id);
  const hidden = await replacedChanges(db, table);
  await completeRecordset(db, table, recordset, { segmentId, records, firstPosition, lastPosition, hasSource: false });
  if (hidden > 0) await tracker.log('warning', replacedChangesWarning(table, hidden));
  return { rows: records };
}

async function amend(context: Context, tracker: Tracker, file: Loading & KeyedFile): Promise<Stored> {
  const { db } = context;
  const { model, table, recordset } = file;
  const matched = await matchByKey(db, table, await pin(db, table.id, table.defaultDataRange), file);
  const { segmentId, removed } = await holdRules(context, model, table, { ...file, segmentId: matched.segmentId });
  const { added, updated } = removed > 0 ? await countMatched(db, segmentId) : matched;
  const overwritten = await overwrittenChanges(db, table, file, { ...matched, segmentId });
  await amendRecords(db, table, recordset.id, sql`select * from ${segmentTable(segmentId)}`);
  await db.execute(sql`drop table ${segmentTable(segmentId)}, ${segmentTable(file.segmentId)}`);
  const primaryKey = keyAttributes(table);
  const isPrimaryKey = primaryKey.length === file.key.length && primaryKey.every((each) => file.key.includes(each));
  if (primaryKey.length > 0 && !isPrimaryKey)
    await requireUniqueKey(db, table, pinnedKeysSql(table, await pin(db, table.id, table.defaultDataRange)));
  if (overwritten.count > 0) {
    const records = counted(overwritten.count, 'record');
    await tracker.log('warning', `The file overwrote manual changes to ${records}. A rollback brings them back.`);
  }
  const rows = file.records - removed;
  const [changed, fresh, same] = [updated, added, rows - updated - added].map(formatCount);
  return { rows, detail: `${changed} updated, ${fresh} added, ${same} unchanged` };
}
