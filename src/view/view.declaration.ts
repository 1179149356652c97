import { VIEW_PERMISSIONS } from '../permissions/sections.js';
import {
  AUDIT_SUMMARY,
  DESCRIPTION,
  ERRORS,
  flag,
  nameField,
  PARENT_DETAILS,
  USED_BY,
} from '../property-tab/common.js';
import type { Declaration, Document, Field, Named, References } from '../property-tab/declaration.js';
import { namedKind, namedListKind } from '../property-tab/kinds/references.js';
import { choiceKind, TEXT, textKind } from '../property-tab/kinds/simple.js';
import { DATA_RANGES } from '../table/table.declaration.js';
import { viewAttributesKind } from './attributes-kind.js';
import { DISPLAY_TYPES, type DisplayType } from './display-types.js';
import { formattingRulesKind } from './rules-kind.js';

const own =
  (list: string) =>
  ({ source }: References): readonly Named[] | undefined =>
    source?.list(list);

function summarises({ displayType = 'grid' }: Document): boolean {
  return (
    Object.hasOwn(DISPLAY_TYPES, String(displayType)) && DISPLAY_TYPES[displayType as DisplayType].summarises === true
  );
}

function hasAggregate({ attributes }: Document): boolean {
  return Array.isArray(attributes) && attributes.some((row: Document | null) => row?.aggregate);
}

function filterField(property: string, label: string, help: string): Field {
  return { property, label, help, kind: namedKind('filter', own('filters'), 'None'), default: null };
}

export const VIEW: Declaration = {
  name: 'view',
  label: 'View',
  icon: 'eye',
  toolbar: 'view/toolbar',
  sections: [
    PARENT_DETAILS,
    {
      title: 'Basic Settings',
      fields: [
        nameField('Its title on the home page and above its records.'),
        {
          property: 'displayType',
          label: 'Display Type',
          help: 'A Pivot or a chart needs attributes that group, and at least one with an aggregate.',
          kind: choiceKind(DISPLAY_TYPES),
          default: 'grid',
          redraws: true,
        },
        { ...DESCRIPTION, help: 'Shown on the home page, under its name.' },
      ],
    },
    {
      title: 'Attributes',
      fields: [
        {
          property: 'attributes',
          label: 'Attributes',
          help: "With none, it shows all the table's. Where any has an aggregate the others group, and in a Pivot or chart the last of several goes across.",
          kind: viewAttributesKind,
          default: [],
        },
      ],
    },
    {
      title: 'Records',
      fields: [
        filterField('backgroundFilterId', 'Background Filter', 'It always applies, whatever else the user chooses.'),
        {
          property: 'filterIds',
          label: 'Filters',
          help: 'Those that its filter drop-down offers.',
          kind: namedListKind('filter', own('filters')),
          default: [],
        },
        filterField('defaultFilterId', 'Default Filter', 'Chosen in the drop-down at first.'),
        {
          property: 'defaultSortOrderId',
          label: 'Default Sort Order',
          help: 'With none, records come in the order that they were made, and groups in the order of their values.',
          kind: namedKind('sort order', own('sortOrders'), 'None'),
          default: null,
        },
        {
          property: 'dataRange',
          label: 'Data Range',
          help: 'Latest is the last run or import; All is every one.',
          kind: choiceKind(DATA_RANGES, "The table's Default Data Range"),
          default: null,
        },
        flag('includeHistory', 'Include History Records', 'Superseded versions and DELETE markers too, in grey.'),
        {
          property: 'search',
          label: 'Search',
          help: 'What its search box holds at first.',
          kind: textKind('text', TEXT),
          default: null,
        },
        flag('showTotals', 'Show Totals', 'The totals of its numbers stand under the grid from the start.', {
          shownWhen: { description: 'Grid views', test: ({ displayType = 'grid' }) => displayType === 'grid' },
        }),
        {
          property: 'recordsViewId',
          label: 'Records View',
          help: "A click on a figure opens its records with that view's attributes and formatting rules. With none, they have this view's attributes.",
          kind: namedKind('view', own('views'), 'None'),
          default: null,
          shownWhen: { description: 'views with an aggregate', test: (view) => summarises(view) || hasAggregate(view) },
        },
      ],
    },
    {
      title: 'Formatting Rules',
      fields: [
        {
          property: 'formattingRules',
          label: 'Formatting Rules',
          help: 'A row or a cell takes the style of each rule whose expression is true, such as _out.Owed > 1000.',
          kind: formattingRulesKind,
          default: [],
          shownWhen: { description: 'Grid, Cards and Form views', test: (view) => !summarises(view) },
        },
      ],
    },
    {
      title: 'Actions',
      fields: [
        {
          property: 'actionIds',
          label: 'Actions',
          help: "The table's actions that stand as buttons above it, in order.",
          kind: namedListKind('action', own('actions')),
          default: [],
        },
      ],
    },
    ERRORS,
    USED_BY,
    VIEW_PERMISSIONS,
    AUDIT_SUMMARY,
  ],
};
