import { checkFilter, promptsOf } from '../engine/filter/check-filter.js';
import { conditionsOf } from '../engine/filter/filter.js';
import { readableAttributes, type Finding } from '../engine/model.js';
import { viewFilterScope } from '../engine/reading/applied-filter.js';
import type { Scope } from '../expression/index.js';
import { tableWithId, type Definitions, type Plain } from '../model/definitions.js';
import type { ChildType } from '../model/object-type.js';
import { AS_ITS_TABLE } from '../permissions/sections.js';
import { counted } from '../platform/wording.js';
import {
  AUDIT_SUMMARY,
  DESCRIPTION,
  ERRORS,
  nameField,
  PARENT_DETAILS,
  under,
  USED_BY,
} from '../property-tab/common.js';
import type { Declaration } from '../property-tab/declaration.js';
import { namedKind } from '../property-tab/kinds/references.js';
import { filterKind } from './filter-kind.js';
import { FilterEntity } from './filter.entity.js';
import { namedIdOf } from './named-filter.js';

export type FilterDefinition = Plain<FilterEntity>;

const FILTER: Declaration = {
  name: 'filter',
  label: 'Filter',
  icon: 'funnel',
  sections: [
    PARENT_DETAILS,
    { title: 'Basic Settings', fields: [nameField("What a view's filter drop-down offers it as."), DESCRIPTION] },
    {
      title: 'Conditions',
      fields: [
        {
          property: 'filter',
          label: 'Conditions',
          key: 'filter',
          spread: ['all', 'any'],
          help: 'An expression can use _user, and _prompt.Label, which asks for a value when the filter is applied.',
          kind: { ...filterKind, widget: 'filter/builder' },
          default: null,
        },
        ...under({ title: 'For a Selection View', folded: true }, [
          {
            property: 'formTableId',
            label: 'Form Table',
            help: "The table whose Form picks a value through this filter. _form then has that form's values.",
            kind: namedKind('table', ({ tables }) => tables, 'None'),
            default: null,
            redraws: true,
          },
        ]),
      ],
    },
    ERRORS,
    USED_BY,
    AS_ITS_TABLE,
    AUDIT_SUMMARY,
  ],
};

function filterScope(model: Definitions, { formTableId }: Pick<FilterDefinition, 'formTableId'>): Scope {
  const form = model.tables.get(formTableId ?? 0);
  return viewFilterScope(form && readableAttributes(form));
}

function filterProblems(model: Definitions, own: FilterDefinition): Omit<Finding, 'objectId'>[] {
  const attributes = readableAttributes(tableWithId(model, own.tableId));
  const faults = checkFilter(own.filter, attributes, filterScope(model, own), model.system.locale);
  return faults.map(({ message, excerpt }) => {
    const lacksForm = excerpt?.text.slice(excerpt.from).toLowerCase().startsWith('_form') && !own.formTableId;
    return {
      property: 'filter',
      excerpt,
      message: lacksForm ? 'Choose the Form Table that _form is a record of.' : message,
    };
  });
}

export const FILTER_TYPE: ChildType<FilterDefinition> = {
  declaration: FILTER,
  entity: FilterEntity,
  collection: 'tables',
  list: { key: 'filters', most: 500 },
  scope: filterScope,
  problems: filterProblems,
  summary: (_model, { filter }) => {
    const prompts = promptsOf(filter);
    return (
      counted(conditionsOf(filter).length, 'condition') + (prompts.length > 0 ? `, asks for ${prompts.join(', ')}` : '')
    );
  },
  risks: (before, after, model, { id, tableId }) => {
    const [table, [was, is]] = [
      tableWithId(model, tableId),
      [before, after].map(({ filter }) => filter && filterKind.summary(filter)),
    ];
    const message = `It is the Apply Delete Filter of ${table.name}, so this may let data be deleted that is kept now.`;
    return namedIdOf(table.deleteFilter) === id && was !== is ? [{ key: 'filter', message }] : [];
  },
};
