import type { Context } from '../../platform/context.js';
import { join, sql } from '../../platform/sql.js';
import { UserError } from '../../platform/user-error.js';
import { counted } from '../../platform/wording.js';
import { failureOf, inUsersWords } from '../activity/failure.js';
import { watchingFor, type RunState } from '../analysis/build-recordset.js';
import { checkTable } from '../analysis/check-table.js';
import { compute } from '../analysis/compute.js';
import type { Computed } from '../analysis/write-segment.js';
import { prepareInputs } from '../analysis/tuning.js';
import { runValues } from '../analysis/user.js';
import { storedAttributes } from '../model.js';
import { ProblemsError } from '../problem.js';
import { beginRecordset } from '../recordsets/begin.js';
import { completeRecordset } from '../recordsets/complete.js';
import { definitionId } from '../recordsets/definition.js';
import { readsOf } from '../runs/reads.js';
import { column, newSegmentId, segmentTable } from '../storage/physical.js';
import { StagedConsignment } from './consignment.js';
import { noteBuilt } from './due.js';
import type { Exporter } from './exporter.js';
import { settle, type Export } from './ledger.js';
import { prepareExport, type Attempt } from './prepare-export.js';
import { Receipts } from './receipts.js';
import { standInFor } from './stand-in.js';

/** Gives the number of records, or null if there was nothing to send. One that is interrupted stays due. */
export async function sendExport(
  context: Context,
  run: RunState,
  exporter: Exporter,
  due: Export,
): Promise<number | null> {
  try {
    const attempt = await prepareExport(context.db, run, exporter, due);
    return attempt && (await computeAndSend(context, run, exporter, due, attempt));
  } catch (thrown) {
    if (run.tracker.signal.aborted) throw thrown;
    const error = inUsersWords(thrown);
    const { message, details } = failureOf(error);
    await settle(context.db, due.id, 'failed', [message, ...details].join(' '));
    if (!(error instanceof UserError) || error instanceof ProblemsError) throw error;
    throw new UserError(
      message.startsWith(`${exporter.name},`) ? message : `${exporter.name} failed. ${message}`,
      details,
    );
  }
}

/** Every record is computed before the first is sent, so a failing expression sends nothing. */
async function computeAndSend(
  context: Context,
  run: RunState,
  exporter: Exporter,
  { id }: Export,
  attempt: Attempt,
): Promise<number> {
  const { model, tracker } = run;
  const standIn = standInFor(model, exporter);
  const checked = checkTable(model, standIn.table);
  if (checked.problems.length > 0)
    throw new ProblemsError(`${exporter.name} has errors.`, checked.problems, () => standIn.table);
  await tracker.updateStep(exporter.id, { status: 'running' });
  const inputs = await prepareInputs(context.db, model, standIn.table, attempt.inputs);
  const [internals, receipts] = [runValues({ ...attempt, id }), new Receipts(context.db, id, attempt.number)];
  const log = (message: string): Promise<void> => tracker.log('info', message, { tableName: exporter.name });
  const { records, outcome } = await context.db.transaction(async (db) => {
    await tracker.attach(db);
    const options = {
      user: { ...run.user, ...internals },
      rehearses: false,
      maxSetSize: model.system.maxCandidateSetSize,
    };
    const computed = await compute(db, { model, options, watch: watchingFor(db, run, exporter) }, checked, inputs);
    const { built } = computed;
    const consignment = new StagedConsignment({
      ...{ id, model, exporter, tracker, receipts, standIn, built, internals },
      context: { ...context, db },
    });
    const send = (): Promise<string> => run.outside.exporters.send(context, consignment);
    const done = `${counted(built.records, 'record')} ${await run.messages.during(db, `${exporter.name}: `, send, exporter.name)}.`;
    const storesReplies = exporter.exports === 'http';
    if (storesReplies) await storeReplies({ ...context, db }, run, exporter, attempt, computed, receipts);
    // Where nothing is stored with it, it is noted at once and apart, out of a cancellation's reach.
    await settle(storesReplies ? db : context.db, id, 'sent', done, built.records);
    await db.execute(sql`drop table ${segmentTable(built.segmentId)}`);
    return { records: built.records, outcome: done };
  });
  if (receipts.reused > 0)
    await log(`${exporter.name} did not repeat ${counted(receipts.reused, 'part')} that an earlier attempt had sent.`);
  await log(`${exporter.name}: ${outcome}`);
  return records;
}

/** An HTTP Exporter's recordset: each record's attributes, with the reply to its request. */
async function storeReplies(
  context: Context,
  { model, tracker }: RunState,
  exporter: Exporter,
  { inputs, fromDate, toDate }: Attempt,
  { built, counts }: Computed,
  receipts: Receipts,
): Promise<void> {
  const { db } = context;
  const recordset = await beginRecordset(context, tracker, {
    ...{ tableId: exporter.id, kind: 'run', fromDate, toDate },
    definitionId: await definitionId(tracker.db, model, exporter),
    // The ledger says what has been sent. A mark of Unread would promise that a rollback sends it again.
    reads: readsOf(inputs).map((read) => ({ ...read, unread: undefined, origin: undefined })),
  });
  const segmentId = await newSegmentId(db);
  const kept = [
    sql`_position`,
    ...(built.hasSource ? [sql`_source`] : []),
    ...storedAttributes(exporter).map(({ id }) => column(id)),
  ];
  await db.execute(sql`
    create table ${segmentTable(segmentId)} as select ${join(kept)}
    from ${segmentTable(built.segmentId)} join (${receipts.repliesSql()}) replies using (_position) order by _position;
    update millrace.recordset set pipe_counts = ${JSON.stringify(counts)} where id = ${recordset.id}`);
  await completeRecordset(db, exporter, recordset, { ...built, segmentId });
  await noteBuilt(db, model, exporter, recordset.id, tracker.activityId);
}
