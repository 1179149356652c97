import { Variables, type CheckedExpression } from '../../expression/index.js';
import type { Context } from '../../platform/context.js';
import type { TextRow } from '../../platform/database/database.js';
import { join, sql, type Sql } from '../../platform/sql.js';
import { UserError } from '../../platform/user-error.js';
import { formatCount, quoted } from '../../platform/wording.js';
import type { Evaluator } from '../analysis/evaluator.js';
import { unavailable } from '../analysis/plan/base.js';
import type { InternalValues } from '../analysis/user.js';
import { MOST_RECORDS, type Change } from '../changes/change.js';
import { RuleError, withRules, type RuleStatement } from '../changes/rule-statement.js';
import { constantsOf } from '../filter/constant.js';
import { filterSql } from '../filter/filter-sql.js';
import { byId, readableAttributes, tableOf, UID, type Attribute, type Model, type Table } from '../model.js';
import { column } from '../storage/physical.js';
import { pin } from '../storage/pin.js';
import { recordsSql } from '../storage/records.js';
import { sourceTableId, STEP_KINDS, writtenTableId, type ActionStep } from './action.js';
import type { CheckedAction } from './check-action.js';

/** What the steps of one action share. Their tables are locked, and none has been written yet. */
export interface Stepping {
  readonly context: Context;
  readonly model: Model;
  readonly checked: CheckedAction;
  /** The chosen records: `_place`, `_version` and a column for each readable attribute. */
  readonly chosen: Sql | null;
  readonly internals: InternalValues;
  readonly evaluator: Evaluator;
}

/** Works out a step's changes with one statement, however many records it goes through. */
export async function changesOf(stepping: Stepping, step: ActionStep, label: string): Promise<Change[]> {
  const { context, model, checked, internals } = stepping;
  const table = tableOf(model, writtenTableId(checked.action, step));
  const sourceId = sourceTableId(checked.action, step);
  const source = sourceId === null ? null : tableOf(model, sourceId);
  const records = source
    ? await recordsOf(stepping, step, source, label)
    : sql`select 1::bigint as _position, 0 as _version`;
  const set = step.set.map((each): [Attribute, CheckedExpression] => [
    byId(table.attributes, each.attributeId),
    checked.expressions.get(each) ?? unavailable(),
  ]);
  const expressions = set.map(([, expression]) => expression);
  const plan = (statement: RuleStatement): Sql => {
    const variables = Variables.of(expressions);
    for (const [attribute, expression] of set)
      statement.set(attribute, statement.emit(attribute, expression, variables));
    const selected = [statement.given(sql`_version`), ...set.map(([each]) => asTyped(statement.value(each), each))];
    return statement.write((below) => sql`select ${join(selected)} from ${below} order by _position`);
  };
  const rows = await withRules<TextRow[]>(context, {
    ...{ table: source ?? { ...table, attributes: [] }, records, expressions, internals, plan },
    perform: (db, statement) => db.textRows(statement),
  }).catch(async (error: unknown) => {
    if (!(error instanceof RuleError)) throw error;
    const record = source ? `, for ${await nameAt(context, source, records, error.failures[0].position)}` : '';
    throw new UserError(`${label}${record}: ${error.message}`);
  });
  if (rows.length > MOST_RECORDS)
    throw new UserError(
      `${label} would change more than ${formatCount(MOST_RECORDS)} records, the most that an action can.`,
    );
  const action = STEP_KINDS[step.kind].change;
  return rows.map((row): Change => {
    const version = Number(row[0]);
    if (action === 'delete') return { action, version };
    const values = new Map(set.map(([{ id }], at) => [id, row[at + 1] ?? null]));
    return action === 'insert' ? { action, values } : { action, version, values };
  });
}

/** Those that a step goes through. */
export async function recordsOf(
  stepping: Pick<Stepping, 'context' | 'chosen' | 'evaluator'>,
  step: ActionStep,
  source: Table,
  label: string,
): Promise<Sql> {
  const attributes = readableAttributes(source);
  const all =
    STEP_KINDS[step.kind].over === 'chosen'
      ? (stepping.chosen ?? unavailable())
      : recordsSql(await pin(stepping.context.db, source.id, source.defaultDataRange), attributes);
  const test = filterSql(step.filter, {
    attribute: (id) => ({ sql: column(id), type: byId(attributes, id).type }),
    expression: await constantsOf(stepping.evaluator, `${label}, filter`, step.filter),
  });
  return sql`select *, _place as _position from (${all}) candidates where ${test} limit ${MOST_RECORDS + 1}`;
}

/** As a person could type it, whatever the time zone. */
function asTyped(value: Sql, { type }: Attribute): Sql {
  return type === 'datetime' ? sql`to_char(${value} at time zone 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.US"Z"')` : value;
}

async function nameAt({ db }: Context, table: Table, records: Sql, position: number): Promise<string> {
  const attributes = readableAttributes(table);
  const keys = attributes.filter(({ primaryKey }) => primaryKey);
  const naming = keys.length > 0 ? keys : attributes.filter(({ name }) => name.toUpperCase() === UID.name);
  const [row = []] = await db.textRows(
    sql`select ${join(naming.map(({ id }) => column(id)))} from (${records}) records where _position = ${position}`,
  );
  return `the record with ${naming.map(({ name }, at) => `${name} ${quoted(row[at] ?? '')}`).join(' and ')}`;
}
