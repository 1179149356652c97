import { requirePrivilege, type Context } from '../../platform/context.js';
import type { Database } from '../../platform/database/database.js';
import { dryRun } from '../../platform/dry-run.js';
import { requirePermission } from '../../platform/permissions.js';
import { sql } from '../../platform/sql.js';
import { NotFoundError, UserError } from '../../platform/user-error.js';
import { counted, quoted } from '../../platform/wording.js';
import { uploadsOnly } from '../changes/editable.js';
import { fillSegment, ruleFailures } from '../changes/rules.js';
import { storesNothing } from '../collecting/collector.js';
import { storedAttributes, type Model, type Table } from '../model.js';
import { withPublished, type ModelSource } from '../publishing/with-published.js';
import { completeRecordset } from '../recordsets/complete.js';
import { definitionId } from '../recordsets/definition.js';
import { Recordset } from '../recordsets/recordset.entity.js';
import { withTablesLocked } from '../rollback/locks.js';
import { inForce, type Member } from '../rollback/member.js';
import { digestOf, outcomeOf, requireAsPreviewed, type TableOutcome } from '../rollback/outcome.js';
import { firstId } from '../rollback/refusals.js';
import { closeReport, openReport } from '../rollback/report.js';
import { takeOut, type RollbackPlan } from '../rollback/rollback.js';
import { replacedChanges, replacedChangesWarning } from '../runs/replaced-changes.js';
import { newSegmentId, segmentTable } from '../storage/physical.js';
import { extentOf, pin, type Pin } from '../storage/pin.js';
import { recordsSql } from '../storage/records.js';
import { convertedRecordsSql, misfits, pairings } from './fit.js';

const FAILURES_SHOWN = 5;

export interface TransferRequest {
  readonly tableId: number;
  readonly recordsetId: number;
  readonly targetId: number;
  readonly move: boolean;
}

export interface Transfer {
  readonly records: number;
  /** The target, and for a move the source after it. */
  readonly tables: readonly TableOutcome[];
  /** What was built from a moved recordset. */
  readonly outdated: readonly Member[];
  /** That it replaces a picture which holds manual changes. */
  readonly warning: string | null;
  readonly digest: string;
}

/**
 * Copies a run's or an import's active records, corrections included, into a new recordset of another table. A move
 * also takes it out of its own. Nothing is rounded, cut or left behind: it is refused instead. `db` is the pool.
 */
export function transfer(
  context: Context,
  source: ModelSource,
  request: TransferRequest,
  { preview = false, previewed }: { preview?: boolean; previewed?: string } = {},
): Promise<Transfer> {
  requirePrivilege(context, 'design');
  requirePermission(context, 'view', request.tableId);
  requirePermission(context, 'change', request.targetId);
  const choose = (model: Model): Table[] =>
    [request.tableId, request.targetId].map((id) => {
      const table = model.tables.get(id);
      if (!table) throw new NotFoundError('There is no such table. It may have been deleted.');
      return table;
    });
  return withPublished(context.db, source, choose, async (model, tables, db) => {
    const work = (inner: Context): Promise<Transfer> => perform(inner, model, tables as [Table, Table], request);
    const done = await (preview ? dryRun({ ...context, db }, work) : work({ ...context, db }));
    requireAsPreviewed(done.digest, previewed);
    return done;
  });
}

async function perform(
  context: Context,
  model: Model,
  [source, target]: [Table, Table],
  { recordsetId, move }: TransferRequest,
): Promise<Transfer> {
  const original = await transferable(context.db, source, target, recordsetId);
  const family = { parentIds: [recordsetId], loose: false };
  const pinned = await pin(context.db, source.id, family);
  const segmentId = await build(context, model, source, target, pinned);
  const { records } = pinned;
  return withTablesLocked(context, model, [source.id, target.id], async (locked) => {
    const { db } = locked;
    requireAsPreviewed((await pin(db, source.id, family)).fingerprint, pinned.fingerprint);
    await requireFreePeriod(db, target, original);
    const verb = move ? 'Moved' : 'Copied';
    const activityId = await openReport(locked, 'copy', [target]);
    const copy = await db.manager.save(
      db.manager.create(Recordset, {
        ...{ tableId: target.id, activityId, status: 'incomplete', actorName: context.actor.name, reads: [] },
        ...{ fromDate: original.fromDate, toDate: original.toDate, fileName: original.fileName },
        kind: target.period === 'transactional' ? 'import' : 'run',
        definitionId: await definitionId(db, model, target),
        note: `${verb} from recordset ${recordsetId} of ${source.name}`,
      }),
      { transaction: false },
    );
    await db.execute(sql`insert into millrace.copied_recordset (recordset_id, table_id, extent, records)
      values (${copy.id}, ${source.id}, ${JSON.stringify(extentOf(pinned))}, ${records})`);
    const before = await pin(db, target.id, target.defaultDataRange);
    const hidden = await replacedChanges(db, target);
    const built = { segmentId, records, firstPosition: 1, lastPosition: records, hasSource: false };
    await completeRecordset(db, target, copy, built);
    const gain = outcomeOf(target, { before, after: await pin(db, target.id, target.defaultDataRange) });
    const loss = move ? await removeOriginal(locked, model, original) : null;
    const summary = `${verb} recordset ${recordsetId} of ${source.name} to ${target.name}, with ${counted(records, 'record')}.`;
    await closeReport(locked, activityId, [{ table: target, summary }, ...(move ? [{ table: source, summary }] : [])]);
    return {
      records,
      tables: [gain, ...(loss?.tables ?? [])],
      outdated: inForce(loss?.outdated ?? []),
      warning: hidden > 0 && gain.shownAgain ? replacedChangesWarning(target, hidden) : null,
      digest: digestOf([pinned.fingerprint, before.fingerprint, loss?.digest]),
    };
  });
}

async function transferable(db: Database, source: Table, target: Table, id: number): Promise<Recordset> {
  const recordset = await db.manager.findOneBy(Recordset, { id, tableId: source.id });
  if (!recordset) throw new NotFoundError(`${source.name} has no recordset ${id}.`);
  if (!isTransferable(recordset)) {
    throw new UserError(`Recordset ${id} is not a complete run or import. Only those are copied, with their changes.`);
  }
  if (source.id === target.id) throw new UserError('Choose another table.');
  if (target.collects) throw new UserError(storesNothing(target));
  if (target.holdsFiles) throw new UserError(uploadsOnly(target));
  if (target.storageType === 'inMemory') throw new UserError(`${target.name} is In Memory, and stores no records.`);
  if (target.period !== 'transactional' && target.period !== source.period) {
    throw new UserError(`${target.name} has another Period than ${source.name}, so the recordset has no place in it.`);
  }
  return recordset;
}

export function isTransferable({ status, orderedAt, deletedAt }: Recordset): boolean {
  return status === 'complete' && orderedAt !== null && deletedAt === null;
}

async function build(context: Context, model: Model, source: Table, target: Table, pinned: Pin): Promise<number> {
  const { db } = context;
  const refuse = (details: string[]): never => {
    throw new UserError(`The recordset does not fit ${target.name}.`, details);
  };
  const [pairs, records] = [pairings(source, target), recordsSql(pinned, storedAttributes(source))];
  const unfit = await misfits(db, target, pairs, records);
  if (unfit.length > 0) refuse(unfit);
  const converted = await newSegmentId(db);
  await db.execute(sql`create table ${segmentTable(converted)} as ${convertedRecordsSql(target, pairs, records)}`);
  const filled = await fillSegment(context, model, target, converted);
  const failures = await ruleFailures(
    context,
    model,
    target,
    sql`select * from ${segmentTable(filled)}`,
    FAILURES_SHOWN,
  );
  if (failures.length === 0) return filled;
  return refuse(
    failures.map(({ position, attribute, value, reason }) =>
      [`Record ${position}:`, attribute.name, ...(value === null ? [] : [quoted(value)]), `${reason}.`].join(' '),
    ),
  );
}

async function requireFreePeriod(db: Database, target: Table, { id }: Recordset): Promise<void> {
  if (target.period === 'transactional') return;
  const held = await firstId(
    db,
    sql`select r.id from millrace.recordset r join millrace.recordset original on original.id = ${id}
      where r.table_id = ${target.id} and r.status = 'complete' and r.from_date < original.to_date and original.from_date < r.to_date`,
  );
  if (held !== undefined) throw new UserError(`${target.name} already has that period, in recordset ${held}.`);
}

function removeOriginal(context: Context, model: Model, { id, tableId }: Recordset): Promise<RollbackPlan> {
  return takeOut(context, model, { tableId, recordset: id }, { downstream: false, isMove: true }, (_locked, plan) => {
    const wider = plan.removed.find((each) => each.id !== id && each.families.some((parentId) => parentId !== id));
    if (!wider) return Promise.resolve(plan);
    throw new UserError(`Recordset ${wider.id} changed its records together with others, so it can only be copied.`);
  });
}
