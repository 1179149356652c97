import { namesTable, STEP_KINDS } from '../engine/actions/action.js';
import { editGroup, groupFromForm, groupView } from '../filter/filter-form.js';
import { termsOf } from '../filter/written-filter.js';
import type { Form, Named, References, RowEdit } from '../property-tab/declaration.js';
import { posted, postedList } from '../property-tab/kinds/posted.js';
import { attributeOptions, optionsOf, unlessEmpty, type Option } from '../property-tab/kinds/references.js';
import { editedRows, rowNames } from './rows.js';
import {
  KINDS,
  stepReferences,
  tableIdIn,
  takesFilter,
  takesValues,
  type WrittenAssignment,
  type WrittenStep,
} from './written-step.js';

const BLANK: WrittenAssignment = { attribute: '', expression: '' };

/** A step's filter is named as a group would be, so `steps.0.1.attribute` is of the first step's second condition. */
export function stepsFromForm(form: Form, key: string): WrittenStep[] | undefined {
  return unlessEmpty(
    rowNames(form, key, 'do').map((name) => {
      const kind = KINDS.find((each) => each === posted(form, `${name}.do`)) ?? 'update';
      const [table, savedFilter] = [posted(form, `${name}.table`), posted(form, `${name}.savedFilter`)];
      const [filter, expressions] = [groupFromForm(form, name), postedList(form, `${name}.set.expression`)];
      const set = postedList(form, `${name}.set.attribute`).map((attribute, row) => ({
        attribute,
        expression: expressions[row] ?? '',
      }));
      return {
        do: kind,
        ...(namesTable(kind) && table && { table }),
        ...(takesFilter(kind) && savedFilter && { savedFilter }),
        ...(takesFilter(kind) && termsOf(filter).length > 0 && { filter }),
        ...(takesValues(kind) && set.length > 0 && { set }),
      };
    }),
  );
}

export function stepView(step: WrittenStep, references: References, key: string, at: number): object {
  const { written, filtered } = stepReferences(references, step.do, tableIdIn(references, step));
  const saved = filtered.source?.list('filters') ?? [];
  const others = references.tables.filter(({ id }) => id !== references.source?.id);
  return {
    at,
    number: at + 1,
    name: `${key}.${at}`,
    kinds: KINDS.map((value) => ({ value, label: STEP_KINDS[value].label, selected: value === step.do })),
    tables: namesTable(step.do) && orBlank(references.source?.name ?? 'This table', others, step.table),
    preposition: STEP_KINDS[step.do].change === 'insert' ? 'Into' : 'In',
    filterTitle: STEP_KINDS[step.do].over === 'matching' ? 'Where' : 'Only those where',
    savedFilters: (saved.length > 0 || step.savedFilter) && orBlank('No saved filter', saved, step.savedFilter),
    group: takesFilter(step.do) && { ...groupView(step.filter ?? {}, filtered, key, [at]), isNested: false },
    takesValues: takesValues(step.do),
    set: (step.set ?? []).map(({ attribute, expression }) => ({
      attributes: attributeOptions(written, attribute),
      expression,
    })),
  };
}

function orBlank(label: string, items: readonly Named[], chosen: string | undefined): Option[] {
  return [{ value: '', label, selected: !chosen }, ...optionsOf(items, chosen).filter(({ value }) => value)];
}

/** `add`, `group` and `remove` with a path are the filter's own buttons. */
export function editSteps(steps: readonly WrittenStep[], edit: RowEdit): WrittenStep[] {
  const {
    action,
    path: [at, ...path],
  } = edit;
  if (at === undefined || action === 'up' || action === 'drop')
    return editedRows(steps, edit, { do: 'update', set: [BLANK] });
  return steps.map((step, position) => {
    if (position !== at) return step;
    if (action === 'set' || action === 'unset')
      return { ...step, set: editedRows(step.set ?? [], { action, path }, BLANK) };
    return { ...step, filter: editGroup(step.filter ?? {}, { action, path }) };
  });
}
