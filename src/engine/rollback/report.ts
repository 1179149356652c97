import { audit } from '../../platform/audit/audit.js';
import type { Context } from '../../platform/context.js';
import { join, sql } from '../../platform/sql.js';
import type { ActivityKind } from '../activity/activity.entity.js';
import { createActivity, finish } from '../activity/perform.js';
import type { Table } from '../model.js';

export interface Deed {
  readonly table: Table;
  readonly summary: string;
}

/** Lists work that was done in one transaction in the console. */
export async function openReport(context: Context, kind: ActivityKind, tables: readonly Table[]): Promise<number> {
  const title = tables.map(({ name }) => name).join(', ');
  return (await createActivity(context, { kind, title, tableId: tables[0]?.id ?? null, request: {} })).id;
}

/** Logs and audits what was done to each table. */
export async function closeReport(context: Context, activityId: number, deeds: readonly Deed[]): Promise<void> {
  await context.db.execute(sql`
    update millrace.activity set started_at = asked_at where id = ${activityId};
    insert into millrace.log_entry (activity_id, level, message)
    values ${join(deeds.map(({ summary }) => sql`(${activityId}, 'info', ${summary})`))}`);
  await finish(context.db, activityId, 'complete', null);
  for (const { table, summary } of deeds) {
    await audit(context, {
      kind: 'rollback',
      objectType: 'table',
      objectId: table.id,
      objectName: table.name,
      summary,
    });
  }
}

export async function report(context: Context, kind: ActivityKind, deeds: readonly Deed[]): Promise<void> {
  const tables = deeds.map(({ table }) => table);
  await closeReport(context, await openReport(context, kind, tables), deeds);
}
