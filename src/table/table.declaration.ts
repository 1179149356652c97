import { TABLE_TYPES } from '../engine/analysis/table-types.js';
import { AUDIT_SUMMARY, DESCRIPTION, ERRORS } from '../property-tab/common.js';
import type { Declaration } from '../property-tab/declaration.js';
import { choiceKind, expressionKind, nameKind } from '../property-tab/kinds/simple.js';

export const DATA_RANGES = { latest: { label: 'Latest' }, all: { label: 'All' } };

export const TABLE: Declaration = {
  name: 'table',
  label: 'Table',
  icon: 'table-2',
  sections: [
    {
      title: 'Basic Settings',
      fields: [
        {
          property: 'name',
          label: 'Name',
          help: 'Any text. No two tables share a name, whatever the letter case.',
          kind: nameKind(),
        },
        DESCRIPTION,
      ],
    },
    { title: 'Attributes', partial: 'table/attributes' },
    ERRORS,
    { title: 'Inputs', partial: 'table/inputs' },
    {
      title: 'Analysis Options',
      fields: [
        {
          property: 'type',
          label: 'Table Type',
          key: 'type',
          help: 'Calculate makes a record for each input record. Merge and Aggregate make one for each key.',
          kind: choiceKind(TABLE_TYPES),
          default: 'calculate',
        },
        {
          property: 'defaultDataRange',
          label: 'Default Data Range',
          help: 'Latest: each run or import replaces the picture. All: they add up.',
          kind: choiceKind(DATA_RANGES),
          default: 'latest',
        },
        {
          property: 'outputFilter',
          label: 'Output Filter',
          help: 'Keeps only the records for which this is true, such as _out.Owed != 0.',
          kind: expressionKind,
          default: null,
        },
      ],
    },
    AUDIT_SUMMARY,
  ],
};
