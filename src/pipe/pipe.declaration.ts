import { TABLE_TYPES } from '../engine/analysis/table-types.js';
import type { Table, TableType } from '../engine/model.js';
import { isReservedName } from '../expression/index.js';
import { filterKind } from '../filter/filter-kind.js';
import { findNamed } from '../platform/names.js';
import { AUDIT_SUMMARY, DESCRIPTION, ERRORS, PARENT_DETAILS } from '../property-tab/common.js';
import type { Declaration } from '../property-tab/declaration.js';
import { attributeListKind, tableKind } from '../property-tab/kinds/references.js';
import { checkboxKind, choiceKind, NAME, nameKind } from '../property-tab/kinds/simple.js';
import { sortKind } from '../property-tab/kinds/sort.js';
import { DATA_RANGES } from '../table/table.declaration.js';
import { indexKind } from './index-kind.js';

export const MAX_PIPES = 100;

export const PIPE_TYPES = { pull: { label: 'Pull' }, lookup: { label: 'Look-up' } };

const PIPE_NAME = NAME.refine(
  (name) => /^\p{L}[\p{L}\p{Nd}_]*$/u.test(name),
  'must be a letter, then letters, digits or _.',
).refine((name) => !isReservedName(name), 'is a word of the expression language. Choose another.');

/** `in`, then `in2`, `in3` and so on. */
export function defaultPipeName(siblings: readonly Pick<Table, 'name'>[]): string {
  for (let number = 1; ; number++) {
    const name = number === 1 ? 'in' : `in${number}`;
    if (!findNamed(siblings, name)) return name;
  }
}

export const PIPE: Declaration = {
  name: 'pipe',
  label: 'Pipe',
  icon: 'log-in',
  sections: [
    PARENT_DETAILS,
    {
      title: 'Basic Settings',
      fields: [
        {
          property: 'name',
          label: 'Name',
          help: 'Expressions read the pipe by this name, as in in.Amount.',
          kind: nameKind(PIPE_NAME),
        },
        { property: 'sourceId', label: 'From', help: 'The table that it reads.', kind: tableKind, redraws: true },
        {
          property: 'type',
          label: 'Type',
          help: 'A pull pipe gives the table its records. A look-up adds detail, and never adds or drops a record.',
          kind: choiceKind(PIPE_TYPES),
          default: 'pull',
          redraws: true,
        },
        {
          property: 'dataToRead',
          label: 'Data to Read',
          help: "Unset, it reads the source's Default Data Range; or, as the first pull pipe of a table that adds up, each recordset once (Unread).",
          kind: choiceKind({ ...DATA_RANGES, unread: { label: 'Unread' } }, 'Unset'),
          default: null,
        },
        {
          property: 'mandatory',
          label: 'Mandatory',
          help: 'No record comes out for a key that this pipe lacks.',
          kind: checkboxKind,
          default: false,
          shownWhen: {
            description: 'pull pipes into a Merge or an Aggregate',
            test: (own, { type = 'calculate' }) =>
              own.type !== 'lookup' &&
              Object.hasOwn(TABLE_TYPES, type as string) &&
              TABLE_TYPES[type as TableType].formsSets,
          },
        },
        DESCRIPTION,
      ],
    },
    {
      title: 'Order/Index',
      fields: [
        {
          property: 'index',
          label: 'Index',
          help: 'It finds the records whose attributes equal these expressions. Null matches nothing.',
          kind: indexKind,
          default: [],
          shownWhen: { description: 'look-ups', test: ({ type }) => type === 'lookup' },
        },
      ],
    },
    {
      title: 'Sort/Group',
      fields: [
        {
          property: 'group',
          label: 'Group',
          help: "In a Merge or an Aggregate this is the key, paired by position with the other pipes'. Elsewhere it sorts first.",
          kind: attributeListKind,
          default: [],
        },
        {
          property: 'sort',
          label: 'Sort',
          help: "The order within each group. Ties keep the source's order.",
          kind: sortKind,
          default: [],
        },
      ],
    },
    {
      title: 'Filter',
      fields: [
        {
          property: 'filter',
          label: 'Filter',
          help: 'Only the records that match pass through the pipe.',
          kind: filterKind,
          default: null,
        },
      ],
    },
    ERRORS,
    AUDIT_SUMMARY,
  ],
};
