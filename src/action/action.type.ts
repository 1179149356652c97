import { STEP_KINDS } from '../engine/actions/action.js';
import { ActionScopes } from '../engine/actions/scopes.js';
import type { ChildType } from '../model/object-type.js';
import { ACTION } from './action.declaration.js';
import { ActionEntity } from './action.entity.js';
import { followRenamedRows } from './renames.js';
import { checkedAction, type ActionDefinition } from './resolve.js';

const MOST_ACTIONS = 100;

export const ACTION_TYPE: ChildType<ActionDefinition> = {
  declaration: ACTION,
  entity: ActionEntity,
  collection: 'tables',
  list: { key: 'actions', most: MOST_ACTIONS },
  problems: (model, action) => [...checkedAction(model, action).findings],
  scope(model, action, property, [position, row]) {
    const scopes = new ActionScopes(model, action);
    if (property === 'inputForm') return scopes.defaults;
    if (property === 'contextParameters') return scopes.parameter(Number(position));
    if (property === 'resultMessage') return scopes.result;
    if (property !== 'steps' || row === undefined) return scopes.parameter();
    // The tab's own steps cannot be read while a row has no attribute.
    const step = action.steps[Number(position)] ?? {
      kind: 'update',
      tableId: null,
      filter: null,
      filterId: null,
      set: [],
    };
    return scopes.assignment(step, Number(row));
  },
  followOwnRenames: followRenamedRows,
  summary: (_model, { steps }) => [...new Set(steps.map(({ kind }) => `${STEP_KINDS[kind].change}s`))].join(', '),
  tabData: (_context, model, { id, tableId }) =>
    Promise.resolve({ offeredOn: model.tables.get(tableId)?.views.filter(({ actionIds }) => actionIds.includes(id)) }),
};
