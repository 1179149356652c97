import type { DataToRead, Table } from '../engine/model.js';
import { isReservedName } from '../expression/index.js';
import { ownOrNamedFilterKind } from '../filter/own-or-named-kind.js';
import { AS_ITS_TABLE } from '../permissions/sections.js';
import { findNamed } from '../platform/names.js';
import {
  AUDIT_SUMMARY,
  DESCRIPTION,
  ERRORS,
  expression,
  flag,
  PARENT_DETAILS,
  USED_BY,
} from '../property-tab/common.js';
import type { Declaration, Document, Field, Remark } from '../property-tab/declaration.js';
import { attributeListKind, tableKind } from '../property-tab/kinds/references.js';
import { choiceKind, NAME, nameKind, wholeNumberKind, ruleKind } from '../property-tab/kinds/simple.js';
import { sortKind } from '../property-tab/kinds/sort.js';
import { hasType, isSet } from '../table/conditions.js';
import { DATA_RANGES } from '../table/table.declaration.js';
import { indexKind } from './index-kind.js';
import { aggregatesKind, passedKind } from './output-kinds.js';

export const MAX_PIPES = 100;

export const PIPE_TYPES = { pull: { label: 'Pull' }, lookup: { label: 'Look-up' }, push: { label: 'Push' } };

export const DATA_TO_READ: Record<DataToRead, { label: string }> = {
  ...DATA_RANGES,
  previous: { label: 'Previous' },
  allPrevious: { label: 'All Previous' },
  sameRun: { label: 'Same Run' },
  unread: { label: 'Unread' },
  custom: { label: 'Custom' },
};

const LOOKUP: Field['shownWhen'] = { description: 'look-ups', test: ({ type }) => type === 'lookup' };

const CUSTOM: Field['shownWhen'] = {
  description: 'pipes whose Data to Read is Custom',
  test: ({ dataToRead }) => dataToRead === 'custom',
};

function offset(property: string, label: string, help: string): Field {
  return { property, label, help, kind: wholeNumberKind(-100_000, 100_000), default: null, shownWhen: CUSTOM };
}

function checkOffsets({ fromOffset, toOffset }: Document): Remark[] {
  if (!(Number(fromOffset) > Number(toOffset))) return [];
  return [
    { key: 'fromOffset', message: 'From Offset is later than To Offset. Earlier periods are negative, such as -1.' },
  ];
}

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
  source: 'sourceId',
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
          help: 'A pull pipe gives the table its records. A look-up adds detail to them. A push pipe also runs the table when its source gains a recordset.',
          kind: choiceKind(PIPE_TYPES),
          default: 'pull',
          redraws: true,
        },
        flag('enabled', 'Enabled', 'A disabled pipe is ignored.', { default: true }),
        flag('static', 'Static', 'A run reads what the source already holds, and does not run it first.'),
        {
          property: 'dataToRead',
          label: 'Data to Read',
          help: "Unset, it reads the source's Default Data Range; or, as the first pull pipe of a table that adds up, each recordset once (Unread).",
          kind: choiceKind(DATA_TO_READ, 'Unset'),
          default: null,
          redraws: true,
        },
        offset(
          'fromOffset',
          'From Offset',
          'The first period to read: 0 is the one being built, and -1 the one before.',
        ),
        offset('toOffset', 'To Offset', 'The last period to read, counted in the same way.'),
        {
          property: 'maxRecordsets',
          label: 'Max Recordsets',
          help: 'It reads at most this many recordsets, the newest.',
          kind: wholeNumberKind(1, 1_000_000),
          default: null,
          shownWhen: CUSTOM,
        },
        flag(
          'multiplier',
          'Multiplier',
          'One record comes out for each of its records, in which its attributes are single values.',
          {
            redraws: true,
            shownWhen: {
              description: 'look-ups, and pull pipes into a Merge or an Aggregate',
              test: ({ type }, table) => type === 'lookup' || hasType(table, 'merge', 'aggregate'),
            },
          },
        ),
        flag('mandatory', 'Mandatory', 'No record comes out for a key that this pipe lacks.', {
          shownWhen: {
            description: 'look-ups with Multiplier, and pull pipes into a Merge, an Aggregate or a Calculate by Set',
            test: ({ type, multiplier }, table) =>
              type === 'lookup' ? multiplier === true : hasType(table, 'merge', 'aggregate', 'calculateBySet'),
          },
        }),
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
          shownWhen: LOOKUP,
        },
        {
          property: 'indexType',
          label: 'Index Type',
          help: 'Best Match takes, on the last attribute, the longest stored prefix of the value.',
          kind: choiceKind({ exact: { label: 'Exact Match' }, best: { label: 'Best Match' } }),
          default: 'exact',
          shownWhen: LOOKUP,
        },
        expression(
          'extractionFilter',
          'Cache Extraction Filter',
          'Narrows the matches for each record, such as price.From <= in.Day.',
          { key: 'extractionFilter', kind: ruleKind, shownWhen: LOOKUP },
        ),
        {
          property: 'onNoMatch',
          label: 'On No Match',
          help: 'Unset, a run warns once with the count; on a pipe from a table to itself, it says nothing.',
          kind: choiceKind({ warn: { label: 'Warn' }, allow: { label: 'Allow' }, fail: { label: 'Fail' } }, 'Unset'),
          default: null,
          shownWhen: LOOKUP,
        },
      ],
    },
    {
      title: 'Sort/Group',
      fields: [
        {
          property: 'group',
          label: 'Group',
          help: "The key of each set, paired by position with the other pipes'. Into a Calculate, it sorts first.",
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
        {
          property: 'maxPerGroup',
          label: 'Maximum Records per Group',
          key: 'maxPerGroup',
          help: 'Only the first so many of each group pass.',
          kind: wholeNumberKind(1, 1_000_000_000),
          default: null,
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
          kind: ownOrNamedFilterKind,
          default: null,
        },
      ],
    },
    {
      title: 'Aggregate Attributes',
      folded: true,
      fields: [
        {
          property: 'aggregates',
          label: 'Aggregate Attributes',
          key: 'aggregates',
          help: 'With any, the pipe gives one record for each group, with its group attributes and these.',
          kind: aggregatesKind,
          default: [],
        },
      ],
    },
    {
      title: 'Attributes',
      folded: true,
      fields: [
        {
          property: 'attributes',
          label: 'Attributes',
          help: 'Which attributes pass, in what order and under what label. With none listed, all pass.',
          kind: passedKind,
          default: [],
        },
      ],
    },
    {
      title: 'Advanced',
      folded: true,
      fields: [
        flag('dataExpected', 'Data Expected', 'The run fails if the pipe gives no records.'),
        flag('includeHistory', 'Include History Records', 'Superseded records pass too.', { key: 'includeHistory' }),
        flag('readFutureData', 'Read Future Data', 'It also sees the periods after the one being built.', {
          shownWhen: {
            description: 'pipes into a Daily or Monthly table',
            lenient: true,
            test: (_own, { period }) => period === 'daily' || period === 'monthly',
          },
        }),
        flag(
          'allowIncompleteRecordsets',
          'Allow Incomplete Recordsets',
          'An Incomplete period of a Daily, Monthly or Variable source is skipped, instead of failing the run.',
        ),
        {
          property: 'strategy',
          label: 'Strategy',
          help: 'Directed reads only the keys that the other pipes have: for a few keys from a huge table.',
          kind: choiceKind({ standard: { label: 'Standard' }, directed: { label: 'Directed' } }),
          default: 'standard',
          redraws: true,
          shownWhen: {
            description: 'pull pipes into a Merge or an Aggregate',
            test: ({ type }, table) => type !== 'lookup' && hasType(table, 'merge', 'aggregate'),
          },
        },
        {
          property: 'workerSize',
          label: 'Worker Size',
          help: 'From a collector: how many keys each _keyList holds. Left blank, 1,000.',
          kind: wholeNumberKind(1, 60_000),
          default: null,
          shownWhen: { description: 'Directed pipes', test: ({ strategy }) => strategy === 'directed' },
        },
        {
          property: 'maxWorkers',
          label: 'Max Workers',
          help: 'From a collector: how many of its requests may be under way at once. Left blank, one.',
          kind: wholeNumberKind(1, 16),
          default: null,
          shownWhen: {
            description: 'Directed pipes and look-ups',
            test: ({ strategy, type }) => strategy === 'directed' || type === 'lookup',
          },
        },
      ],
    },
    ERRORS,
    USED_BY,
    AS_ITS_TABLE,
    AUDIT_SUMMARY,
  ],
  implications: [
    {
      key: 'dataToRead',
      value: 'custom',
      when: (own) => (own.dataToRead ?? 'custom') === 'custom' && isSet(own, 'fromOffset', 'toOffset', 'maxRecordsets'),
    },
  ],
  check: checkOffsets,
};
