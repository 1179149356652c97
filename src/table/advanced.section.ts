import { flag, under } from '../property-tab/common.js';
import type { Field, Section } from '../property-tab/declaration.js';
import { sequenceKind } from '../property-tab/kinds/references.js';
import { choiceKind, dateKind, linesKind, TEXT, wholeNumberKind } from '../property-tab/kinds/simple.js';
import { hasSets, isInMemory, isTransactional } from './conditions.js';

const TRANSACTIONAL: Field['shownWhen'] = { description: 'Transactional tables', lenient: true, test: isTransactional };

const TOLERANCE = TEXT.refine(
  (text) => /^(\d{1,30}(\.\d{1,30})?|\.\d{1,30})$/.test(text),
  'must each be a plain number that is not negative, such as 0.05.',
);

export const ADVANCED: Section = {
  title: 'Advanced',
  footer: 'table/last-run',
  folded: true,
  fields: [
    flag(
      'auditManualChanges',
      'Audit Manual Changes',
      'A change by hand keeps the old version, and can be rolled back. It starts off in a computed table with no Kept attribute.',
      { default: true, redraws: true, shownWhen: TRANSACTIONAL },
    ),
    ...under({ title: 'Storage Options' }, [
      {
        property: 'storageType',
        label: 'Storage Type',
        help: 'An In Memory table stores nothing. It is computed for each table that reads it.',
        kind: choiceKind({ database: { label: 'Database' }, inMemory: { label: 'In Memory' } }),
        default: 'database',
        redraws: true,
      },
    ]),
    ...under({ title: 'Data Generation Options' }, [
      {
        property: 'startDate',
        label: 'Start Date',
        help: 'The first period that it generates begins on this day.',
        kind: dateKind,
        default: null,
        shownWhen: { description: 'Daily, Monthly and Variable tables', test: (own) => !isTransactional(own) },
      },
      {
        property: 'primaryKeyGenerator',
        label: 'Primary Key Generator',
        help: 'What fills the primary key of an inserted record that has none.',
        kind: choiceKind({ internal: { label: 'Internal' }, sequence: { label: 'Sequence' } }),
        default: 'internal',
        redraws: true,
      },
      {
        property: 'primaryKeySequenceId',
        label: 'Primary Key Generator Sequence',
        help: 'The sequence that the keys are drawn from.',
        kind: sequenceKind,
        default: null,
        shownWhen: {
          description: 'tables whose Primary Key Generator is Sequence',
          test: ({ primaryKeyGenerator }) => primaryKeyGenerator === 'sequence',
        },
      },
      {
        property: 'inMemoryCacheSize',
        label: 'In Memory Cache Size',
        help: 'How many records are held in memory before the rest spill to disk. The result does not depend on it.',
        kind: wholeNumberKind(1, 1_000_000_000),
        default: null,
        shownWhen: { description: 'In Memory tables', lenient: true, test: isInMemory },
      },
      flag(
        'allowPartialSetProcessing',
        'Allow Partial Set Processing',
        'A list past the Maximum Candidate Set Size is cut into parts, each processed as a set, instead of failing the run.',
        { shownWhen: { description: 'table types other than Calculate', lenient: true, test: hasSets } },
      ),
      flag('preventParallelProcessing', 'Prevent Parallel Processing', 'It builds one recordset at a time.', {
        shownWhen: TRANSACTIONAL,
      }),
      flag('runAlone', 'Run Alone', 'It waits for all running analysis, and other analysis waits for it.'),
      {
        property: 'keyTolerances',
        label: 'Key Tolerances',
        help: "One number for each key position. A set takes every value within this of the set's smallest.",
        kind: linesKind('a list of numbers, such as [0, 0.05]', TOLERANCE),
        default: [],
        shownWhen: { description: 'table types other than Calculate', test: hasSets },
      },
    ]),
  ],
};
