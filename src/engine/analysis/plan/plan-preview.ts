import { checkExpression, givesPipedList, inputsOf, type CheckedExpression } from '../../../expression/index.js';
import { join, sql, type Sql } from '../../../platform/sql.js';
import type { Attribute, Table } from '../../model.js';
import type { CheckedTable } from '../checked-table.js';
import { unavailable } from './base.js';
import type { PipeInput } from './pipe-reader.js';
import { Planner, type PlanOptions } from './planner.js';
import type { Routines } from './routines.js';
import { PREVIEW_RECORDS } from './sample.js';

const MAX_INPUTS = 12;
const SHOWN_LENGTH = 200;

export interface PreviewRequest {
  readonly checked: CheckedTable;
  readonly inputs: readonly PipeInput[];
  readonly setting: PlanOptions;
  readonly owner: Attribute | Table;
  /** Just this one of the records, counted from 0. */
  readonly record?: number;
  /** The result is left null. */
  readonly inputsOnly?: boolean;
  readonly resultOnly?: boolean;
}

/** The statement gives the result as text, and then the value of each label. */
export function planPreview(request: PreviewRequest): { statement: Sql; labels: string[]; routines: Routines } {
  const { checked, owner, record, inputsOnly } = request;
  const read = request.resultOnly ? new Map<string, CheckedExpression>() : readBy(request);
  const planner = new Planner(checked, request.inputs, { ...request.setting, isSample: true }, [...read.values()]);
  planner.multiply();
  const { attributes } = checked.table;
  // An earlier attribute is otherwise computed only if it is read, but variables must be followed in order.
  const earlier = 'pipes' in owner ? attributes : attributes.slice(0, attributes.indexOf(owner));
  if ([...checked.expressions.values()].some(assigns)) {
    for (const attribute of earlier) if (checked.expressions.has(attribute)) planner.steps.value(attribute);
  }
  const values = new Map<string, Sql>();
  const show = (variables: boolean): void => {
    for (const [label, expression] of read) {
      if (label.startsWith('$') !== variables) continue;
      const value = planner.emit(expression, { objectId: owner.id, property: 'expression' });
      values.set(label, sql`millrace.tagged_text(${givesPipedList(expression) ? aloneIfOne(value) : value})`);
    }
  };
  // Variables are shown as the expression finds them. A look-up may need the ones that it sets.
  show(true);
  const result = inputsOnly ? sql`null` : planner.steps.value(owner);
  show(false);
  const texts = [result, ...[...read.keys()].map((label) => values.get(label) ?? unavailable())].map(shortened);
  const chosen = record === undefined ? sql`limit ${PREVIEW_RECORDS}` : sql`limit 1 offset ${record}`;
  const { base, layers } = planner;
  // Rows are chosen first where they can be, so that another record's failure cannot spoil this one.
  const standsAlone = base.order === undefined && !layers.hasWindows && layers.hasBaseRows;
  const statement = standsAlone
    ? layers.write(
        sql`select * from (${base.relation()}) sampled order by _source ${chosen}`,
        (below) => sql`select ${join(texts)} from ${below} order by _source`,
      )
    : layers.write(
        base.relation(),
        (below) =>
          sql`select ${join(texts)} from (select * from ${below} order by ${join(layers.order)} ${chosen}) chosen`,
      );
  return { statement, labels: [...read.keys()], routines: planner.routines };
}

/** A pipe's list of one stands for that value, and an empty one for null. */
function aloneIfOne(list: Sql): Sql {
  return sql`case when jsonb_array_length(${list}) > 1 then ${list} else (${list}) -> 0 end`;
}

function shortened(value: Sql): Sql {
  return sql`regexp_replace(left((${value})::text, ${SHOWN_LENGTH + 1}), ${`^(.{${SHOWN_LENGTH}}).$`}, ${'\\1…'})`;
}

function assigns({ events }: CheckedExpression): boolean {
  return events.some((event) => 'assigns' in event);
}

function readBy({ checked, owner, inputsOnly }: PreviewRequest): Map<string, CheckedExpression> {
  const own = checked.expressions.get(owner) ?? unavailable();
  const scope = checked.scopes.get(owner) ?? unavailable();
  const lookupIds = scope.pipes.filter(({ isPull }) => !isPull).map(({ id }) => id);
  const read = new Map<string, CheckedExpression>();
  for (const label of inputsOf(own, scope).slice(0, MAX_INPUTS)) {
    const { expression } = checkExpression(label, scope, { as: 'any' });
    const needsResult = assigns(own) && expression?.pipeIds.some((id) => lookupIds.includes(id));
    if (expression && !(inputsOnly && needsResult)) read.set(label, expression);
  }
  return read;
}
