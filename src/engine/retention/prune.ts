import { describeFailure } from '../../expression/index.js';
import { requirePrivilege, type Context } from '../../platform/context.js';
import type { Database } from '../../platform/database/database.js';
import { requirePermission } from '../../platform/permissions.js';
import { sql, type Sql } from '../../platform/sql.js';
import { UserError } from '../../platform/user-error.js';
import { counted, formatCount } from '../../platform/wording.js';
import type { Model, Table } from '../model.js';
import { ProblemsError } from '../problem.js';
import { digestOf, requireAsPreviewed } from '../rollback/outcome.js';
import { report } from '../rollback/report.js';
import { newSegmentId, segmentTable } from '../storage/physical.js';
import { fitsShape } from '../storage/shape.js';
import { storedTable, type StoredTable } from '../storage/stored-table.js';
import { TableBusyError } from '../storage/table-locks.js';
import { checkRetention } from './check-retention.js';
import { deleteVersions, markDeleted } from './delete-versions.js';
import { doomedVersions, type Doomed } from './doomed.js';
import { expiryOf, type Expiry } from './expiry.js';
import { undeliveredFrom } from './undelivered.js';
import { whileUnpinned } from './unpinned.js';

export interface Loss {
  readonly id: number;
  readonly active: number;
  /** With DELETE markers. */
  readonly superseded: number;
}

export interface Pruning extends Omit<Loss, 'id'> {
  /** By recordset, newest first. */
  readonly losses: readonly Loss[];
  /** A sentence for each reader on whose account old recordsets stay. */
  readonly spared: readonly string[];
  readonly digest: string;
}

/** What `prune` would delete. It takes no lock, and the settings need not be those that are saved. */
export async function previewPrune(context: Context, model: Model, table: Table): Promise<Pruning> {
  requirePrivilege(context, 'design');
  requirePermission(context, 'change', table);
  if (table.retainAll) return pruningOf([]);
  return context.db.snapshot(async (db) => {
    const { expiry, spared } = await prepare(db, model, table, await storedTable(db, table.id));
    const doomed = await doomedVersions({ ...context, db }, model, table, expiry);
    return pruningOf(
      await evaluating(db, table, doomed, (attempt) => tally(attempt, sql`(${doomed.relation})`)),
      spared,
    );
  });
}

/** Applies the table's retention settings, all or nothing. `previewed` is the digest that the user confirmed. */
export async function prune(context: Context, model: Model, table: Table, previewed?: string): Promise<Pruning> {
  requirePrivilege(context, 'design');
  requirePermission(context, 'change', table);
  if (table.retainAll) return pruningOf([]);
  return whileUnpinned(context.db, table, async (db, stored) => {
    const { expiry, spared } = await prepare(db, model, table, stored);
    const doomed = await doomedVersions({ ...context, db }, model, table, expiry);
    const listed = segmentTable(await newSegmentId(db));
    await evaluating(db, table, doomed, (attempt) =>
      attempt.execute(sql`create unlogged table ${listed} as ${doomed.relation}; analyze ${listed}`),
    );
    const pruning = pruningOf(await tally(db, listed), spared);
    requireAsPreviewed(pruning.digest, previewed);
    if (pruning.losses.length > 0) {
      await deleteVersions(db, table.id, doomed.segments, listed);
      await report({ ...context, db }, 'prune', [
        { table, summary: `Retention deleted ${describePruning(table, pruning)}.` },
      ]);
    }
    await markDeleted(db, expiry.recordsetIds);
    await db.execute(sql`drop table ${listed}`);
    return pruning;
  });
}

export function describePruning(table: Table, { active, superseded, losses }: Pruning): string {
  const history = superseded > 0 ? ` (${formatCount(superseded)} superseded)` : '';
  return `${counted(active + superseded, 'record')}${history} from ${counted(losses.length, 'recordset')} of ${table.name}`;
}

async function prepare(
  db: Database,
  model: Model,
  table: Table,
  { shape }: StoredTable,
): Promise<{ expiry: Expiry; spared: string[] }> {
  const problems = checkRetention(model, table).map((finding) => ({ ...finding, tableId: table.id }));
  if (problems.length > 0) throw new ProblemsError(`The retention of ${table.name} has errors.`, problems, () => table);
  if (table.deleteFilter && !fitsShape(table, shape))
    throw new TableBusyError(`${table.name} is not published as it now stands. Try again once it is.`);
  await db.execute(sql`set local time zone ${model.system.timeZone}`);
  const undelivered = await undeliveredFrom(db, model, table);
  const expiry = await expiryOf(db, table, undelivered);
  const sparedIds = new Set(expiry.sparedIds);
  const spared = undelivered.flatMap(({ reader, parentIds }) => {
    const count = parentIds.filter((id) => sparedIds.has(id)).length;
    return count === 0
      ? []
      : `${reader.name} has yet to read ${counted(count, 'old recordset')} of ${table.name}, which ${count === 1 ? 'stays' : 'stay'} until it has.`;
  });
  return { expiry, spared };
}

function evaluating<T>(db: Database, table: Table, doomed: Doomed, work: (db: Database) => Promise<T>): Promise<T> {
  return doomed.routines.during(db, work).catch((error: unknown) => {
    const cause = describeFailure(error);
    throw cause === null ? error : new UserError(`The delete filter of ${table.name} failed: ${cause}`);
  });
}

function tally(db: Database, doomed: Sql): Promise<Loss[]> {
  return db.rows<Loss>(sql`
    select recordset_id as id, coalesce(sum(records) filter (where by_version is null), 0)::float8 as active,
      count(by_version)::float8 as superseded
    from ${doomed} doomed group by recordset_id order by id desc`);
}

function pruningOf(losses: readonly Loss[], spared: readonly string[] = []): Pruning {
  const total = (which: 'active' | 'superseded'): number => losses.reduce((sum, loss) => sum + loss[which], 0);
  return { losses, spared, active: total('active'), superseded: total('superseded'), digest: digestOf(losses) };
}
