import { ruleScope } from '../engine/reading/rules.js';
import { tableWithId } from '../model/definitions.js';
import type { ChildType } from '../model/object-type.js';
import { DISPLAY_TYPES } from './display-types.js';
import { columnsOf, type ViewDefinition } from './resolve.js';
import { viewProblems } from './view-problems.js';
import { VIEW } from './view.declaration.js';
import { ViewEntity } from './view.entity.js';

export const VIEW_TYPE: ChildType<ViewDefinition> = {
  declaration: VIEW,
  entity: ViewEntity,
  collection: 'tables',
  list: { key: 'views', most: 200 },
  problems: viewProblems,
  scope: (model, view) => {
    const table = tableWithId(model, view.tableId);
    return ruleScope(model, table, columnsOf(table, view));
  },
  address: ({ id }) => `/views/${id}`,
  summary: (model, { id, tableId, displayType }) =>
    DISPLAY_TYPES[displayType].label + (tableWithId(model, tableId).defaultViewId === id ? ', the Default View' : ''),
};
