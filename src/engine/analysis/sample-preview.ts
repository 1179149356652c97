import {
  checkExpression,
  inputsOf,
  nodesOf,
  Variables,
  type CheckedExpression,
  type Scope,
} from '../../expression/index.js';
import { requirePrivilege, type Context } from '../../platform/context.js';
import { sqlState } from '../../platform/database/sql-state.js';
import { join, sql, type Sql } from '../../platform/sql.js';
import { UserError } from '../../platform/user-error.js';
import { RuleError, withRules, type RuleStatement } from '../changes/rule-statement.js';
import { readableAttributes, UID, type Model, type Table } from '../model.js';
import { select } from '../reading/selection.js';
import { column } from '../storage/physical.js';
import { recordsSql } from '../storage/records.js';
import { EvaluationError, Evaluator, naturalUse } from './evaluator.js';
import { GivenRows, givenValues, type GivenValues } from './given-values.js';
import { QUERY_CANCELED, TIME_LIMIT_MS, type PreviewRow } from './preview.js';
import { inTimeZone } from './time-zone.js';
import { runValues, type InternalValues } from './user.js';

const RECORDS = 5;
const ITEMS_SHOWN = 10;

export interface Sampled {
  readonly text: string;
  readonly scope: Scope;
  /** Each of the text's expressions. */
  readonly expressions: readonly CheckedExpression[];
  readonly isTemplate: boolean;
}

export interface Sample {
  readonly rows: readonly PreviewRow[];
  readonly obstacle?: string;
}

/** Tries an expression that belongs to no run, with no effects. A table's first records stand for those it will meet. */
export async function previewSample(context: Context, model: Model, sampled: Sampled): Promise<Sample> {
  requirePrivilege(context, 'design');
  const { scope, expressions } = sampled;
  const nodes = expressions.flatMap(({ root }) => nodesOf(root));
  const names = nodes.flatMap((node) => ('internal' in node ? node.internal : []));
  const awaited = names.find((name) => !/^_(user|form|grid|runId|fromDate|toDate|fieldName)\b/.test(name));
  if (awaited) return { rows: [], obstacle: `${awaited.split('.')[0]} has a value only when this is used.` };
  const ids = nodes.flatMap((node) =>
    node.kind === 'out'
      ? node.attributeId
      : node.kind === 'pipeValue'
        ? node.sources.map((each) => each.attributeId)
        : [],
  );
  const members = names.some((name) => /^_(form|grid)/.test(name))
    ? (scope.given?._grid ?? scope.given?._form ?? [])
    : [];
  const wanted = [...ids, ...members.flatMap(({ id }) => id ?? [])];
  const table = wanted.length > 0 ? holderOf(model, wanted, scope) : undefined;
  if ((wanted.length > 0 || members.length > 0) && !table)
    return { rows: [], obstacle: 'It reads records that are not stored.' };
  if (nodes.some(({ kind }) => ['pipeList', 'records', 'key', 'setCount', 'previous'].includes(kind)))
    return { rows: [], obstacle: 'It reads records that come only when this is used.' };
  return inTimeZone(context.db, model.system.timeZone, async (db) => {
    await db.execute(sql`set local statement_timeout = ${TIME_LIMIT_MS}`);
    const inner = { ...context, db };
    const records = table && (await firstRecords(inner, table));
    const values = records ? recordValues(scope, records) : {};
    const now = new Date();
    const internals = { ...runValues({ id: 1, fromDate: now, toDate: now }), _fieldName: sql`null::text` };
    if (!table || !records || ids.length === 0) return { rows: [await once(inner, model, sampled, values, internals)] };
    return forEachRecord(inner, sampled, table, records, { ...internals, ...givenValues(scope.given, values) });
  }).catch((error: unknown) => {
    if (sqlState(error) !== QUERY_CANCELED) throw error;
    return { rows: [], obstacle: `It was stopped after ${TIME_LIMIT_MS / 1000} seconds.` };
  });
}

/** Every table has a UID, so that alone does not tell. */
function holderOf(model: Model, ids: readonly number[], { pipes, out }: Scope): Table | undefined {
  const near = [...pipes.flatMap(({ attributes }) => attributes), ...(out?.earlier ?? [])].map(({ id }) => id);
  const first = [...ids, ...near].find((id) => id !== UID.id);
  const table = [...model.tables.values()].find(({ attributes }) => attributes.some(({ id }) => id === first));
  const isStored = (id: number): boolean => !!table && readableAttributes(table).some((each) => each.id === id);
  return table?.storageType === 'database' && ids.every(isStored) ? table : undefined;
}

async function firstRecords(context: Context, table: Table): Promise<Sql> {
  const { pinned, attributes } = await select(context, table, {});
  return sql`select *, _place as _position from (${recordsSql(pinned, attributes)}) records limit ${RECORDS}`;
}

function recordValues({ given }: Scope, records: Sql): GivenValues {
  const first = (id = UID.id): Sql => sql`(select ${column(id)} from (${records}) records order by _place limit 1)`;
  return {
    _grid: new GivenRows(sql`(${records}) records`, sql`_place`, ({ id = UID.id }) => column(id)),
    _form: Object.fromEntries((given?._form ?? []).map(({ name, id }) => [name, first(id)])),
  };
}

async function once(
  context: Context,
  model: Model,
  { text, scope, isTemplate }: Sampled,
  values: GivenValues,
  internals: InternalValues,
): Promise<PreviewRow> {
  const evaluator = new Evaluator(context, model, scope, values, { rehearses: true, internals });
  try {
    if (isTemplate) return { inputs: [], result: { text: await evaluator.template('', text, 'text') } };
    const computed = await evaluator.compute('', text);
    if ('value' in computed) return { inputs: [], result: { text: computed.value } };
    const shown = computed.items.slice(0, ITEMS_SHOWN).map((item) => item ?? 'null');
    return {
      inputs: [],
      result: { text: `[${[...shown, ...(computed.items.length > ITEMS_SHOWN ? ['…'] : [])].join(', ')}]` },
    };
  } catch (error) {
    if (!(error instanceof EvaluationError)) throw error;
    return { inputs: [], result: { error: error.reason } };
  }
}

async function forEachRecord(
  context: Context,
  { text, scope, isTemplate }: Sampled,
  table: Table,
  records: Sql,
  internals: InternalValues,
): Promise<Sample> {
  const { expression } = checkExpression(text, scope, naturalUse(text, scope));
  if (!expression || isTemplate) return { rows: [], obstacle: 'It is filled in for each record.' };
  const labels = inputsOf(expression, scope).filter((label) => /^[^$_]|^_out\./.test(label));
  const inputs = labels.flatMap((label) => checkExpression(label, scope, { as: 'value' }).expression ?? []);
  const expressions = [expression, ...inputs];
  const plan = (statement: RuleStatement): Sql => {
    const selected = expressions.map((each) => sql`(${statement.emit(UID, each, Variables.of([each]))})::text`);
    return statement.write((below) => sql`select ${join(selected)} from ${below} order by _position`);
  };
  try {
    const work = { table, records, expressions, internals, plan, rehearses: true };
    const rows = await withRules(context, { ...work, perform: (db, statement) => db.textRows(statement) });
    return {
      rows: rows.map(([result = null, ...values]) => ({
        inputs: labels.map((label, at) => ({ label, text: values[at] ?? null })),
        result: { text: result },
      })),
    };
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    const reason = error instanceof RuleError ? `It ${error.failures[0].reason}` : error.message;
    return { rows: [{ inputs: [], result: { error: reason } }] };
  }
}
