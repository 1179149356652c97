import { nodesOf, type CheckedExpression } from '../../expression/index.js';
import { memberKey } from '../../expression/given.js';
import type { Context } from '../../platform/context.js';
import { join, sql, type Sql } from '../../platform/sql.js';
import { UserError } from '../../platform/user-error.js';
import { counted } from '../../platform/wording.js';
import { Evaluator, hearing, type EvaluatorOptions } from '../analysis/evaluator.js';
import { GivenRows, givenValues, type GivenRecord, type GivenValues } from '../analysis/given-values.js';
import { inTimeZone } from '../analysis/time-zone.js';
import type { Change, Saved, TableChanges } from '../changes/change.js';
import { FAILURES_SHOWN } from '../changes/rules.js';
import { saveChanges } from '../changes/save.js';
import { readableAttributes, tableOf, UID, type Attribute, type DataRange, type Model } from '../model.js';
import { column } from '../storage/physical.js';
import { writtenTableId, type Action } from './action.js';
import type { CheckedAction } from './check-action.js';
import { combined } from './combine.js';
import { addTo, emptyLog, type ActionLog } from './log.js';
import { changesOf } from './step-changes.js';

/** The records that an action is run on. */
export interface ChosenRecords {
  /** `_place`, `_version` and a column for each readable attribute. */
  readonly records: Sql;
  readonly count: number;
  /** They are all within it. */
  readonly range: DataRange;
}

export interface Performance {
  readonly chosen: ChosenRecords | null;
  /** `_prompt`, and the variables of its files. */
  readonly values: GivenValues;
  /** What has been saved already in this transaction, as part of the same manual change. */
  readonly alongside: readonly Saved[];
}

export interface Performed {
  readonly saved: readonly Saved[];
  readonly log: ActionLog;
  /** For the Result Message, as plain data, with the chosen records as they were. */
  readonly values: GivenValues;
}

/** The Validation Expression called `error`. */
export class ActionStoppedError extends UserError {}

export function noteOf({ name }: Action): string {
  return `Action "${name}"`;
}

/**
 * Computes the Context Parameters, validates, and saves the steps' changes as one. Every step sees the tables as they
 * were before the first. It needs a transaction in which the action's tables are published and locked.
 */
export async function performAction(
  context: Context,
  model: Model,
  checked: CheckedAction,
  performance: Performance,
): Promise<Performed> {
  const { action } = checked;
  const log = emptyLog();
  const { tables, values } = await inTimeZone(context.db, model.system.timeZone, (db) =>
    hearing(
      db,
      (level, message) => addTo(log, level, message),
      () => workOut(context, model, checked, performance, log),
    ),
  );
  const save = { tables, note: noteOf(action), alongside: performance.alongside };
  const saved = tables.length > 0 ? await saveChanges(context, () => Promise.resolve(model), save) : [];
  return { saved, log, values };
}

async function workOut(
  context: Context,
  model: Model,
  checked: CheckedAction,
  performance: Performance,
  log: ActionLog,
): Promise<{ tables: TableChanges[]; values: GivenValues }> {
  const { action, scopes } = checked;
  const { chosen } = performance;
  const values = await withParameters(context, model, checked, performance);
  const evaluator = new Evaluator(context, model, scopes.parameter(), values);
  if (action.validationExpression !== null) await validate(evaluator, action.validationExpression, log);

  const internals = givenValues(scopes.parameter().given, values);
  const stepping = { context, model, checked, chosen: chosen?.records ?? null, internals, evaluator };
  const byTable = new Map<number, Change[][]>();
  for (const [position, step] of action.steps.entries()) {
    const tableId = writtenTableId(action, step);
    byTable.set(tableId, [...(byTable.get(tableId) ?? []), await changesOf(stepping, step, `Step ${position + 1}`)]);
  }
  const tables = [...byTable].map(([tableId, steps]): TableChanges => {
    const range = tableId === action.tableId && chosen?.range === 'all' ? 'all' : undefined;
    return { tableId, range, changes: combined(steps) };
  });
  return { tables, values: { ...values, _grid: await gridForMessage(context, model, checked, chosen) } };
}

/** All that the Validation Expression and the steps can read. */
export async function withParameters(
  context: Context,
  model: Model,
  checked: CheckedAction,
  { chosen, values: entered }: Pick<Performance, 'chosen' | 'values'>,
  options?: EvaluatorOptions,
): Promise<GivenValues> {
  const parameters: Record<string, GivenRecord[string]> = Object.create(null) as Record<string, GivenRecord[string]>;
  const values = { ...entered, ...(await recordValues(context, model, checked, chosen)), _context: parameters };
  for (const [position, { name, expression }] of checked.action.contextParameters.entries()) {
    const evaluator = new Evaluator(context, model, checked.scopes.parameter(position), values, options);
    const computed = await evaluator.compute(`Context Parameter ${name}`, expression);
    parameters[name] = 'items' in computed ? computed.items : computed.value;
  }
  return values;
}

async function validate(evaluator: Evaluator, text: string, log: ActionLog): Promise<void> {
  const [before, known] = [log.counts.error, log.kept.length];
  await evaluator.compute('Validation Expression', text);
  if (log.counts.error === before) return;
  const said = log.kept.slice(known).filter(({ level }) => level === 'error');
  const [first = 'The Validation Expression stopped it.', ...others] = new Set(said.map(({ message }) => message));
  throw new ActionStoppedError(first, others.slice(0, FAILURES_SHOWN));
}

/** `_action`, `_grid` and `_form`. */
export async function recordValues(
  context: Context,
  model: Model,
  checked: CheckedAction,
  chosen: ChosenRecords | null,
): Promise<GivenValues> {
  const _action = checked.action.name;
  if (!chosen) return { _action };
  const _grid = new GivenRows(sql`(${chosen.records}) chosen`, sql`_place`, ({ id }) => column(id ?? UID.id));
  const used = attributesRead(model, checked, '_form', [...checked.expressions.values(), ...partsOf(checked)]);
  if (used.length === 0) return { _action, _grid };
  if (chosen.count !== 1)
    throw new UserError(`${_action} works on one record at a time, and ${counted(chosen.count, 'record')} are chosen.`);
  return { _action, _grid, _form: (await listed(context, chosen, used))[0] };
}

/** The message is written after the records have changed, and perhaps after a run. */
async function gridForMessage(
  context: Context,
  model: Model,
  checked: CheckedAction,
  chosen: ChosenRecords | null,
): Promise<GivenRecord[]> {
  const parts = partsOf(checked);
  if (!chosen || !internalsIn(parts).some((name) => name.startsWith('_grid'))) return [];
  return listed(context, chosen, attributesRead(model, checked, '_grid', parts));
}

function partsOf({ message }: CheckedAction): CheckedExpression[] {
  return message.filter((part) => typeof part !== 'string');
}

function internalsIn(expressions: readonly CheckedExpression[]): string[] {
  return expressions.flatMap(({ root }) => nodesOf(root).flatMap((node) => ('internal' in node ? node.internal : [])));
}

function attributesRead(
  model: Model,
  { action }: CheckedAction,
  variable: '_form' | '_grid',
  expressions: readonly CheckedExpression[],
): Attribute[] {
  const read = new Set(internalsIn(expressions));
  return readableAttributes(tableOf(model, action.tableId)).filter(({ name }) => read.has(memberKey(variable, name)));
}

async function listed(
  { db }: Context,
  { records }: ChosenRecords,
  attributes: readonly Attribute[],
): Promise<GivenRecord[]> {
  const rows = await db.textRows(
    sql`select ${join(attributes.map(({ id }) => column(id)))} from (${records}) chosen order by _place`,
  );
  return rows.map((row) => Object.fromEntries(attributes.map(({ name }, at) => [name, row[at]])));
}
