import { OBJECT_PERMISSIONS } from '../permissions/sections.js';
import { AUDIT_SUMMARY, DESCRIPTION, IN_APPLICATION, USED_BY } from '../property-tab/common.js';
import type { Declaration } from '../property-tab/declaration.js';
import { longNumberKind, nameKind, wholeNumberKind } from '../property-tab/kinds/simple.js';

export const SEQUENCE: Declaration = {
  name: 'sequence',
  label: 'Sequence',
  icon: 'list-ordered',
  sections: [
    IN_APPLICATION,
    {
      title: 'Basic Settings',
      fields: [
        {
          property: 'name',
          label: 'Name',
          help: 'An expression draws a value with nextValue("name").',
          kind: nameKind(),
        },
        {
          property: 'startValue',
          label: 'Start Value',
          help: 'The first value. Once values have been drawn, it can only be moved on past them.',
          kind: longNumberKind,
          default: '1',
        },
        {
          property: 'blockSize',
          label: 'Block Size',
          help: 'How many values a process reserves at once. Larger is quicker, and leaves gaps.',
          kind: wholeNumberKind(1, 1_000_000),
          default: 1,
        },
        DESCRIPTION,
      ],
    },
    { title: 'Current Value', partial: 'sequence/current-value' },
    USED_BY,
    OBJECT_PERMISSIONS,
    AUDIT_SUMMARY,
  ],
};
