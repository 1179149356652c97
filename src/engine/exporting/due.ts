import type { Database } from '../../platform/database/database.js';
import { sql } from '../../platform/sql.js';
import { tableOf, type Model, type Table } from '../model.js';
import { pushTargets } from '../runs/walk.js';
import { idArray } from '../storage/segment.js';
import { isExporter } from './exporter.js';
import { OUTSTANDING } from './ledger.js';
import { routeOf, type Route } from './route.js';

/** The exports that one recordset makes due. */
export interface Owed {
  readonly exporterIds: readonly number[];
  /** Null for a change with auditing off. */
  readonly recordsetId: number | null;
  readonly parentId: number | null;
}

/** For a run's recordset. Call it in the transaction that completes it, so that neither is kept without the other. */
export async function noteBuilt(
  db: Database,
  model: Model,
  table: Table,
  id: number,
  activityId: number,
): Promise<void> {
  const exporterIds = pushTargets(model, tableOf(model, table.id)).flatMap((each) => (isExporter(each) ? each.id : []));
  await noteDue(db, { exporterIds, recordsetId: id, parentId: id }, activityId);
}

/**
 * For an import or a manual change. An exporter that sends recordsets one at a time is owed only new ones: after a
 * correction it would send every record of the corrected one again.
 */
export async function owedFor(
  db: Database,
  model: Model,
  targets: readonly Table[],
  { tableId, recordsetId }: { tableId: number; recordsetId: number | null },
): Promise<Owed> {
  const exporters = targets.filter(isExporter);
  if (exporters.length === 0) return { exporterIds: [], recordsetId, parentId: null };
  const [family] = await db.rows<{ id: number }>(
    sql`select parent_id as id from millrace.family where parent_id in (${recordsetId}, -${recordsetId}::integer)`,
  );
  const owed = exporters.filter((exporter) => {
    const route = routeOf(model, exporter);
    return route?.source.id !== tableId || (family && (family.id > 0 || !withLoose(route)));
  });
  return { exporterIds: owed.map(({ id }) => id), recordsetId, parentId: family?.id ?? null };
}

/** Records that were typed in with no parent belong to every picture of a Latest table. */
export function withLoose({ source, isUnread }: Route): boolean {
  return !isUnread && source.defaultDataRange === 'latest';
}

export async function noteDue(
  db: Database,
  { exporterIds, recordsetId, parentId }: Owed,
  activityId: number,
): Promise<void> {
  if (exporterIds.length === 0) return;
  // A run keeps to the model that it began with, in which a deleted exporter still stands.
  await db.execute(sql`
    insert into millrace.export (exporter_id, status, caused_by, activity_id, recordset_id, parent_id)
    select id, 'due', ${activityId}, ${activityId}, ${recordsetId}, ${parentId}
    from millrace."table" where id = any (${idArray(exporterIds)}) order by id`);
}

/** The source's families that have never been due, oldest first. */
export async function neverDue(db: Database, exporter: Table, { source }: Route): Promise<number[]> {
  const rows = await db.rows<{ id: number }>(sql`
    select parent_id as id from millrace.family join millrace.recordset on id = abs(parent_id)
    where family.table_id = ${source.id} and in_force and deleted_at is null
      and not exists (select from millrace.export where exporter_id = ${exporter.id} and export.parent_id = family.parent_id)
    order by coalesce(ordered_at, completed_at), recordset.id`);
  return rows.map(({ id }) => id);
}

/** The source's families that the exporter has yet to send, which retention must spare. */
export async function unsentFrom(db: Database, model: Model, exporter: Table, source: Table): Promise<number[]> {
  const route = routeOf(model, exporter);
  if (route?.source.id !== source.id) return [];
  const owed = await db.rows<{ id: number }>(sql`
    select parent_id as id from millrace.export where exporter_id = ${exporter.id} and parent_id is not null and ${OUTSTANDING}`);
  return [...owed.map(({ id }) => id), ...(route.isUnread ? await neverDue(db, exporter, route) : [])];
}
