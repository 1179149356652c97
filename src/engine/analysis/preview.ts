import { describeFailure } from '../../expression/index.js';
import { requirePrivilege, type Context } from '../../platform/context.js';
import type { Database, TextRow } from '../../platform/database/database.js';
import { sqlState } from '../../platform/database/sql-state.js';
import { requirePermission } from '../../platform/permissions.js';
import { sql } from '../../platform/sql.js';
import { UserError } from '../../platform/user-error.js';
import { collectorPipes } from '../collecting/collections.js';
import { isComputed, pullPipes, type Attribute, type Model, type Table } from '../model.js';
import { describeProblem } from '../problem.js';
import { nextInputs } from '../runs/next-inputs.js';
import { checkTable } from './check-table.js';
import type { CheckedTable } from './checked-table.js';
import { withInMemory, type Computing } from './compute.js';
import { planPreview, type PreviewRequest } from './plan/plan-preview.js';
import { PREVIEW_RECORDS, sampleInputs } from './plan/sample.js';
import { runValues, userValues } from './user.js';

export const TIME_LIMIT_MS = 2000;
export const QUERY_CANCELED = '57014';

export interface PreviewRow {
  /** What the expression reads, such as `in.Qty`. A null `text` is a null value. */
  readonly inputs: readonly { readonly label: string; readonly text: string | null }[];
  readonly result: { readonly text: string | null } | { readonly error: string };
}

export interface Preview {
  /** One for each of the first input records or sets. */
  readonly rows: readonly PreviewRow[];
  /** Why there are none, unless it is that the input is empty. */
  readonly obstacle: string | null;
}

/**
 * What an attribute's expression, or with the table as `owner` its Output Filter, gives on the first input records.
 * The table may be an unsaved draft. Nothing is stored, logged or drawn from a sequence.
 */
export async function previewExpression(
  context: Context,
  model: Model,
  table: Table,
  owner: Attribute | Table,
): Promise<Preview> {
  requirePrivilege(context, 'design');
  requirePermission(context, 'inspect', table);
  // A draft may have pipes that the saved table lacks.
  for (const source of table.pipes.flatMap(({ sourceId }) => model.tables.get(sourceId) ?? []))
    requirePermission(context, source.storageType === 'inMemory' ? 'inspect' : 'view', source);
  const checked = checkTable(model, table);
  const obstacle = obstacleTo(checked, owner);
  if (obstacle !== null) return { rows: [], obstacle };
  const [collected] = collectorPipes(model, table);
  if (collected)
    return {
      rows: [],
      obstacle: `${collected.collector.name} is read only by a run or by its own Preview, so there are no records to try this on.`,
    };
  const user = await userValues(context);
  try {
    const rows = await context.db.savepoint(async (db) => {
      await db.execute(sql`savepoint preview; set local statement_timeout = ${TIME_LIMIT_MS}`);
      const next = await nextInputs(db, model, table);
      const maxSetSize = model.system.maxCandidateSetSize;
      const setting = { user: { ...user, ...runValues({ ...next, id: 0 }) }, rehearses: true, maxSetSize };
      const computing: Computing = { model, options: setting, watch: (_table, _plan, work) => work() };
      const found = await withInMemory(db, computing, next.inputs, async (whole) =>
        previewRows(db, { checked, inputs: await sampleInputs(db, checked, whole, setting), setting, owner }),
      );
      await db.execute(sql`rollback to savepoint preview`);
      return found;
    });
    return { rows, obstacle: null };
  } catch (error) {
    const tooSlow = `The preview was stopped after ${TIME_LIMIT_MS / 1000} seconds. A run has no such limit.`;
    const cause =
      error instanceof UserError
        ? error.message
        : sqlState(error) === QUERY_CANCELED
          ? tooSlow
          : describeFailure(error);
    if (cause === null) throw error;
    return { rows: [], obstacle: cause };
  }
}

/** Another attribute's mistake is none, until the expression turns out to need that attribute. */
function obstacleTo({ table, problems, expressions }: CheckedTable, owner: Attribute | Table): string | null {
  if (!isComputed(table)) return 'The table has no pull pipe, so there are no records to try this on.';
  const blocking = [owner, ...pullPipes(table)].map(({ id }) => id);
  const problem = problems.find(({ objectId, property }) =>
    objectId === table.id
      ? property === 'keyTolerances' || (owner === table && property === 'outputFilter')
      : blocking.includes(objectId),
  );
  if (problem) return describeProblem(table, problem);
  return expressions.has(owner) ? null : 'There is no expression yet.';
}

/** One record's failure fails the whole statement, so then each record is tried alone. */
async function previewRows(db: Database, request: PreviewRequest): Promise<PreviewRow[]> {
  const all = await attempt(db, request);
  if (typeof all !== 'string') return all;
  const rows: PreviewRow[] = [];
  for (let record = 0; record < PREVIEW_RECORDS; record++) {
    const one = await attempt(db, { ...request, record });
    if (typeof one !== 'string') {
      rows.push(...one);
      continue;
    }
    const read = await attempt(db, { ...request, record, inputsOnly: true });
    // What failed may be an input that the expression does not reach, such as a look-up in a branch.
    const alone = await attempt(db, { ...request, record, resultOnly: true });
    const result = typeof alone === 'string' ? { error: one } : alone[0]?.result;
    if (result && read.length > 0)
      rows.push({ inputs: typeof read === 'string' ? [] : (read[0]?.inputs ?? []), result });
  }
  return rows;
}

/** Gives the rows, or the cause of their failure. */
async function attempt(db: Database, request: PreviewRequest): Promise<PreviewRow[] | string> {
  const { statement, labels, routines } = planPreview(request);
  const read = ([text = null, ...values]: TextRow): PreviewRow => ({
    inputs: labels.map((label, index) => ({ label, text: values[index] ?? null })),
    result: { text },
  });
  try {
    return (await routines.during(db, (trial) => trial.textRows(statement))).map(read);
  } catch (error) {
    const cause = describeFailure(error);
    if (cause === null) throw error;
    return cause;
  }
}
