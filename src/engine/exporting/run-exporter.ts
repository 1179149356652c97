import type { Context } from '../../platform/context.js';
import type { Database } from '../../platform/database/database.js';
import { sql, type Sql } from '../../platform/sql.js';
import { UserError } from '../../platform/user-error.js';
import type { RunState } from '../analysis/build-recordset.js';
import { pullPipes } from '../model.js';
import type { Orders } from '../runs/orders.js';
import { inTurn } from '../runs/turns.js';
import { idArray } from '../storage/segment.js';
import { neverDue } from './due.js';
import type { Exporter } from './exporter.js';
import { exportsWhere, OUTSTANDING, type Export } from './ledger.js';
import { routeOf } from './route.js';
import { sendExport } from './send-export.js';
import { unpushed } from './sent.js';
import { failuresNote, nothingNewNote } from './unsent-notes.js';

/**
 * Sends what the exporter owes, oldest first, and says whether it gained a recordset. Runs take turns at an exporter,
 * and each looks afresh at what is owed, so two never send the same export.
 */
export async function runExporter(
  context: Context,
  run: RunState,
  exporter: Exporter,
  orders: Orders,
): Promise<boolean> {
  const { tracker } = run;
  const started = performance.now();
  const counts: number[] = [];
  try {
    await inTurn(context.db, tracker, exporter, async () => {
      const ids = idArray((await toSend(context.db, run, exporter, orders)).map(({ id }) => id));
      const mine = sql`id = any (${ids}) and status = 'due'`;
      await context.db.execute(sql`update millrace.export set status = 'due', activity_id = ${tracker.activityId}
        where id = any (${ids}) and status in ('due', 'held', 'failed')`);
      for (const due of await exportsWhere(context.db, mine)) {
        const records = await sendExport(context, run, exporter, due);
        if (records !== null) counts.push(records);
      }
    });
  } catch (error) {
    if (!tracker.signal.aborted) await tracker.updateStep(exporter.id, { status: 'failed' });
    throw error;
  }
  const about = { tableName: exporter.name };
  const failures = await failuresNote(context.db, run.model, exporter);
  if (failures) await tracker.log('warning', failures, about);
  if (counts.length === 0) {
    await tracker.updateStep(exporter.id, { status: 'skipped' });
    await tracker.log('info', await nothingNewNote(context.db, run.model, exporter), about);
    return false;
  }
  const [records, milliseconds] = [counts.reduce((sum, count) => sum + count), Math.round(performance.now() - started)];
  await tracker.updateStep(exporter.id, { status: 'complete', records, milliseconds });
  return exporter.exports === 'http';
}

async function toSend(
  db: Database,
  { model, tracker }: RunState,
  exporter: Exporter,
  orders: Orders,
): Promise<Export[]> {
  const own = (condition: Sql): Promise<Export[]> =>
    exportsWhere(db, sql`exporter_id = ${exporter.id} and ${condition}`);
  if (orders.sendsDue) return own(sql`status = 'due'`);
  const { activityId } = tracker;
  const route = routeOf(model, exporter);
  const makeDue = (parentIds: readonly number[]): Promise<number> =>
    db.execute(sql`
      insert into millrace.export (exporter_id, status, caused_by, activity_id, recordset_id, parent_id)
      select ${exporter.id}, 'due', ${activityId}, ${activityId}, abs(id), id
      from unnest(${idArray(parentIds)}) with ordinality unsent (id, place) order by place`);
  if (route?.isUnread) {
    await makeDue(await neverDue(db, exporter, route));
    return own(OUTSTANDING);
  }
  const { lastSent } = await db.row<{ lastSent: number | null }>(
    sql`select max(id) as "lastSent" from millrace.export where exporter_id = ${exporter.id} and status = 'sent'`,
  );
  const sendsOnlyNew = route?.sendsOnce && lastSent !== null && !orders.force;
  if (sendsOnlyNew && orders.targetId === exporter.id) await makeDue((await unpushed(db, exporter, route)).missed);
  const waiting = await own(sql`status in ('due', 'held')`);
  if (waiting.length > 0) return waiting;

  // Another run has dealt with what this one made due.
  const caused = await own(sql`caused_by = ${activityId}`);
  const failure = caused.find(({ status }) => status === 'failed');
  if (failure) throw new UserError(`${exporter.name} failed. ${failure.outcome}`);
  const isAsked = orders.targetId === exporter.id || orders.force;
  if (caused.length > 0 || (!isAsked && pullPipes(exporter)[0]?.type === 'push')) return [];

  const failed = await own(
    sql`status = 'failed' and (id > ${lastSent ?? 0} or parent_id is not null and ${route?.sendsOnce ?? false})`,
  );
  if (failed.length > 0) return failed;
  if (sendsOnlyNew) return [];
  const { id } = await db.row<{ id: number }>(sql`
    insert into millrace.export (exporter_id, status, caused_by, activity_id, is_asked)
    values (${exporter.id}, 'due', ${activityId}, ${activityId}, ${isAsked || pullPipes(exporter).length === 0}) returning id`);
  return own(sql`id = ${id}`);
}
