import type { Context } from '../../platform/context.js';
import { sql } from '../../platform/sql.js';
import { queueActivity } from '../activity/perform.js';
import { noteDue, owedFor } from '../exporting/due.js';
import { isExporter } from '../exporting/exporter.js';
import { tableOf, type Model } from '../model.js';
import { startedBy, type RunRequest } from './request.js';

/**
 * Queues a run of whatever the table's push pipes lead to. Call it in the transaction that writes the table, so that
 * neither is kept without the other. `importedId` is the recordset if that is an import, and `changedId` if it is a manual
 * change.
 */
export async function queuePush(
  context: Context,
  model: Model,
  tableId: number,
  importedId?: number,
  changedId: number | null = null,
): Promise<void> {
  if (!model.tables.has(tableId)) return;
  const request: RunRequest = { tableId, force: false, pushed: true, importedId };
  const targets = startedBy(model, request);
  const owed = await owedFor(context.db, model, targets, { tableId, recordsetId: importedId ?? changedId });
  if (owed.exporterIds.length === 0 && targets.every(isExporter)) return;
  // A run that has not begun serves a burst of edits. The lock keeps it from beginning until this one is committed.
  const [waiting] = await context.db.rows<{ id: number }>(sql`
    select id from millrace.activity where finished_at is null and status = 'queued' and kind = 'run'
      and request = ${JSON.stringify(request)}::jsonb and actor_id is not distinct from ${context.actor.id} for share`);
  const title = `${targets.map(({ name }) => name).join(', ')}, pushed by ${tableOf(model, tableId).name}`;
  const { id } =
    waiting ?? (await queueActivity(context, { kind: 'run', title, tableId: targets[0]?.id ?? null, request }));
  await noteDue(context.db, owed, id);
}
