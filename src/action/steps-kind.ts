import { STEP_KINDS, type ActionStep } from '../engine/actions/action.js';
import { filterKind } from '../filter/filter-kind.js';
import type { FieldKind, References } from '../property-tab/declaration.js';
import { attributeId, attributeIds, attributeName, idOfNamed, nameOfId } from '../property-tab/kinds/references.js';
import { editSteps, stepsFromForm, stepView } from './steps-form.js';
import { stepReferences, STEPS, type WrittenStep } from './written-step.js';

/** An expression's path is its step's position and then its row's. In a filter, it is the step's alone. */
export const stepsKind: FieldKind<ActionStep[], WrittenStep[]> = {
  widget: 'action/steps',
  takes: 'a list of steps, each with `do`, and any of `table`, `savedFilter`, `filter` and `set`',
  schema: STEPS,
  resolve: (steps, references) => steps.map((step) => resolveStep(step, references)),
  write: (steps, references) => steps.map((step) => writeStep(step, references)),
  fromForm: stepsFromForm,
  view: (steps = [], references, key) => ({ steps: steps.map((step, at) => stepView(step, references, key, at)) }),
  summary: (steps) => steps.map(summarise).join('; '),
  editRows: (steps = [], edit) => editSteps(steps, edit),
  ids: (steps) =>
    steps.flatMap(({ tableId, filterId, filter, set }) => [
      ...[tableId, filterId].filter((id) => id !== null),
      ...((filter && filterKind.ids?.(filter)) ?? []),
      ...attributeIds(set),
    ]),
  mapExpressions: (steps, change) =>
    steps.map((step, at) => ({
      ...step,
      filter: (step.filter && filterKind.mapExpressions?.(step.filter, (text) => change(text, [at]))) ?? null,
      set: step.set.map((each, row) => ({ ...each, expression: change(each.expression, [at, row]) })),
    })),
};

function resolveStep(step: WrittenStep, references: References): ActionStep {
  const named = step.table === undefined ? null : idOfNamed('table', references.tables, step.table);
  const { written, filtered } = stepReferences(references, step.do, named);
  const saved = step.savedFilter;
  return {
    kind: step.do,
    // So that a copy of the table has actions that write the copy.
    tableId: named === references.source?.id ? null : named,
    filterId: saved === undefined ? null : idOfNamed('filter', filtered.source?.list('filters'), saved),
    filter: step.filter ? filterKind.resolve(step.filter, filtered) : null,
    set: (step.set ?? [])
      .filter(({ attribute, expression }) => attribute !== '' || expression !== '')
      .map(({ attribute, expression }) => ({ attributeId: attributeId(written, attribute), expression })),
  };
}

function writeStep({ kind, tableId, filterId, filter, set }: ActionStep, references: References): WrittenStep {
  const { written, filtered } = stepReferences(references, kind, tableId);
  const rows = set.map((each) => ({
    attribute: attributeName(written, each.attributeId),
    expression: each.expression,
  }));
  return {
    do: kind,
    ...(tableId !== null && { table: nameOfId(references.tables, tableId) }),
    ...(filterId !== null && { savedFilter: nameOfId(filtered.source?.list('filters'), filterId) }),
    ...(filter && { filter: filterKind.write(filter, filtered) }),
    ...(rows.length > 0 && { set: rows }),
  };
}

function summarise({ do: kind, table, savedFilter, filter, set = [] }: WrittenStep): string {
  const parts = [
    STEP_KINDS[kind].label,
    table && `in ${table}`,
    savedFilter && `passing ${savedFilter}`,
    filter && `where ${filterKind.summary(filter)}`,
    set.length > 0 && `with ${set.map(({ attribute, expression }) => `${attribute} = ${expression}`).join(', ')}`,
  ];
  return parts.filter(Boolean).join(' ');
}
