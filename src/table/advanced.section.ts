import { z } from 'zod';
import { MOST_NAME_BYTES } from '../engine/publishing/database-view.js';
import { PROPERTIES, readProperties } from '../engine/storage/properties.js';
import { UserError } from '../platform/user-error.js';
import { flag, under } from '../property-tab/common.js';
import type { Document, Field, Implication, Remark, Section } from '../property-tab/declaration.js';
import { sequenceKind } from '../property-tab/kinds/references.js';
import {
  choiceKind,
  dateKind,
  linesKind,
  multilineKind,
  TEXT,
  textKind,
  wholeNumberKind,
} from '../property-tab/kinds/simple.js';
import { DEFAULT_VIEW } from '../view/default-view.js';
import { hasSets, isInMemory, isTransactional } from './conditions.js';

const TRANSACTIONAL: Field['shownWhen'] = { description: 'Transactional tables', lenient: true, test: isTransactional };

const TOLERANCE = TEXT.refine(
  (text) => /^(\d{1,30}(\.\d{1,30})?|\.\d{1,30})$/.test(text),
  'must each be a plain number that is not negative, such as 0.05.',
);

const STORED: NonNullable<Field['shownWhen']> = {
  description: 'tables that are not In Memory',
  test: (own) => !isInMemory(own),
};

const VIEW_NAME = TEXT.transform((name) => name.trim())
  .refine((name) => /^v_[\p{L}\p{N}_]+$/u.test(name), 'must be v_ and then letters, digits or _, such as v_sales.')
  .refine(
    (name) => Buffer.byteLength(name) <= MOST_NAME_BYTES,
    `is longer than the ${MOST_NAME_BYTES} bytes that PostgreSQL allows.`,
  );

const PROPERTY_LINES = z
  .union([TEXT, z.array(TEXT).transform((lines) => lines.join('\n'))], { error: 'must be name=value lines.' })
  .superRefine((text, context) => {
    try {
      readProperties(text);
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      context.addIssue(error.message);
    }
  });

export const DATABASE_VIEW: Field = {
  property: 'databaseView',
  label: 'Database View',
  help: "A PostgreSQL view of this name shows other programs the active records of the table's default range.",
  kind: textKind('a name, such as `v_sales`', VIEW_NAME, { placeholder: 'v_sales' }),
  default: null,
  uncopied: true,
  shownWhen: STORED,
};

function isPartitioned({ storageType }: Document): boolean {
  return storageType === 'partitioned';
}

export const PARTITIONED_SCHEME: Implication = {
  key: 'indexScheme',
  value: 'partitioned',
  because: 'The partitioned Storage Type needs it.',
  when: isPartitioned,
};

/** `written` is the document without what it implies. */
export function checkStorage(written: Document): Remark[] {
  const { indexScheme } = written;
  if (indexScheme === undefined || (indexScheme === 'partitioned') === isPartitioned(written)) return [];
  const message = 'The Index Scheme Partitioned and the Storage Type Database (Partitioned) require each other.';
  return [{ key: 'indexScheme', message }];
}

export const ADVANCED: Section = {
  title: 'Advanced',
  footer: 'table/last-run',
  folded: true,
  fields: [
    {
      property: 'advancedProperties',
      label: 'Advanced Properties',
      help: `Settings for its runs and imports, one name=value a line. The names are ${PROPERTIES.map(({ name }) => name).join(', ')}.`,
      kind: {
        ...multilineKind,
        takes: '`name=value` lines',
        schema: PROPERTY_LINES,
        view: (value) => ({ value, placeholder: 'workingMemory=256MB' }),
      },
      default: null,
    },
    DATABASE_VIEW,
    flag(
      'auditManualChanges',
      'Audit Manual Changes',
      'A change by hand keeps the old version, and can be rolled back. It starts off in a computed table with no Kept attribute.',
      { default: true, redraws: true, shownWhen: TRANSACTIONAL },
    ),
    ...under({ title: 'Storage Options' }, [
      {
        property: 'indexScheme',
        label: 'Index Scheme',
        help: 'Where Indexed attributes have an index: in every recordset, in the default range, or in that and wherever records are superseded. None builds no index.',
        kind: choiceKind({
          all: { label: 'All' },
          latest: { label: 'Latest' },
          superseded: { label: 'Superseded' },
          none: { label: 'None' },
          partitioned: { label: 'Partitioned' },
        }),
        default: 'latest',
        shownWhen: { ...STORED, lenient: true },
      },
      {
        property: 'storageType',
        label: 'Storage Type',
        help: 'Partitioned keeps each run or import apart, so that deleting it frees its space at once. In Memory stores nothing, and is computed for each reader.',
        kind: choiceKind({
          database: { label: 'Database' },
          partitioned: { label: 'Database (Partitioned)' },
          inMemory: { label: 'In Memory' },
        }),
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
    DEFAULT_VIEW,
  ],
};
