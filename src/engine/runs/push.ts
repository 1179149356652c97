import type { Context } from '../../platform/context.js';
import { sql } from '../../platform/sql.js';
import { queueActivity } from '../activity/perform.js';
import { tableOf, type Model } from '../model.js';
import { startedBy, type RunRequest } from './request.js';

/**
 * Queues a run of whatever the table's push pipes lead to. Call it in the transaction that writes the table, so that
 * neither is kept without the other. `importedId` is the recordset, if that is an import.
 */
export async function queuePush(context: Context, model: Model, tableId: number, importedId?: number): Promise<void> {
  if (!model.tables.has(tableId)) return;
  const request: RunRequest = { tableId, force: false, pushed: true, importedId };
  const targets = startedBy(model, request);
  if (targets.length === 0) return;
  // A run that has not begun serves a burst of edits. The lock keeps it from beginning until this one is committed.
  const waiting = await context.db.rows(sql`
    select from millrace.activity where finished_at is null and status = 'queued' and kind = 'run'
      and request = ${JSON.stringify(request)}::jsonb and actor_id is not distinct from ${context.actor.id} for share`);
  if (waiting.length > 0) return;
  const title = `${targets.map(({ name }) => name).join(', ')}, pushed by ${tableOf(model, tableId).name}`;
  await queueActivity(context, { kind: 'run', title, tableId: targets[0]?.id ?? null, request });
}
