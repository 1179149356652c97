import { sourceTableId, type Action, type ActionStep } from '../engine/actions/action.js';
import { checkAction, type CheckedAction } from '../engine/actions/check-action.js';
import type { Definitions, Plain, TableDefinition } from '../model/definitions.js';
import { findNamed, suggestion } from '../platform/names.js';
import { NotFoundError } from '../platform/user-error.js';
import type { ActionEntity } from './action.entity.js';

export type ActionDefinition = Plain<ActionEntity>;

export function actionWithId({ tables }: Definitions, id: number): ActionDefinition {
  for (const { actions } of tables.values()) {
    const action = actions.find((each) => each.id === id);
    if (action) return action;
  }
  throw new NotFoundError('There is no such action. It may have been deleted.');
}

export function actionNamed(table: TableDefinition, name: string): ActionDefinition {
  const action = findNamed(table.actions, name.trim());
  if (action) return action;
  const names = table.actions.map((each) => each.name);
  throw new NotFoundError(`${table.name} has no action "${name}".${suggestion(name, names)}`);
}

const known = new WeakMap<Definitions, WeakMap<Action, CheckedAction>>();

/** With its steps' saved filters folded in. Models are immutable, so the result is kept. */
export function checkedAction(model: Definitions, action: Action): CheckedAction {
  const ofModel = known.get(model) ?? new WeakMap<Action, CheckedAction>();
  const checked =
    ofModel.get(action) ??
    checkAction(model, { ...action, steps: action.steps.map((step) => withSaved(model, action, step)) });
  known.set(model, ofModel.set(action, checked));
  return checked;
}

function withSaved({ tables }: Definitions, action: Action, step: ActionStep): ActionStep {
  if (step.filterId === null) return step;
  const saved = tables.get(sourceTableId(action, step) ?? 0)?.filters.find(({ id }) => id === step.filterId);
  if (!saved) throw new NotFoundError(`A filter that ${action.name} uses has been deleted.`);
  return { ...step, filter: { match: 'all', terms: [saved.filter, step.filter].filter((each) => each !== null) } };
}
