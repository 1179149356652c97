import { ANALYSIS_MODELS, ERDS, RELATIONS } from '../diagram/table-sections.js';
import { TABLE_TYPES } from '../engine/analysis/table-types.js';
import { TABLE_PERMISSIONS } from '../permissions/sections.js';
import {
  AUDIT_SUMMARY,
  childList,
  DESCRIPTION,
  ERRORS,
  expression,
  flag,
  IN_APPLICATION,
  under,
  USED_BY,
} from '../property-tab/common.js';
import type { Declaration, Document, Remark } from '../property-tab/declaration.js';
import { pipeKind } from '../property-tab/kinds/references.js';
import { choiceKind, nameKind, ruleKind } from '../property-tab/kinds/simple.js';
import { ADVANCED, checkStorage, PARTITIONED_SCHEME } from './advanced.section.js';
import { isAudited, isSet } from './conditions.js';
import { checkRetention, RETENTION, RETENTION_IMPLICATIONS, retentionRisks } from './retention.section.js';

export const DATA_RANGES = { latest: { label: 'Latest' }, all: { label: 'All' } };

const PERIODS = {
  transactional: { label: 'Transactional' },
  variable: { label: 'Variable' },
  daily: { label: 'Daily' },
  monthly: { label: 'Monthly' },
};

function supersedes(own: Document): boolean {
  return isSet(own, 'supersedeOnPipe');
}

function checkGenerator(own: Document): Remark[] {
  const key = 'primaryKeyGeneratorSequence';
  return own.primaryKeyGenerator === 'sequence' && !isSet(own, key)
    ? [{ key, message: 'Primary Key Generator Sequence is needed.' }]
    : [];
}

function auditRisks(before: Document, after: Document): Remark[] {
  const message = 'Without Audit Manual Changes, a change by hand overwrites the record and cannot be rolled back.';
  return isAudited(before) && after.auditManualChanges === false ? [{ key: 'auditManualChanges', message }] : [];
}

export const TABLE: Declaration = {
  name: 'table',
  label: 'Table',
  icon: 'table-2',
  toolbar: 'table/toolbar',
  sections: [
    IN_APPLICATION,
    {
      title: 'Basic Settings',
      fields: [
        {
          property: 'name',
          label: 'Name',
          help: 'Any text. No two tables share a name, whatever the letter case.',
          kind: nameKind(),
        },
        flag('enabled', 'Enabled', 'A disabled table does not run.', { default: true }),
        DESCRIPTION,
      ],
    },
    { title: 'Attributes', partial: 'table/attributes' },
    childList('Views', 'view'),
    childList('Sort Orders', 'sort-order'),
    ERRORS,
    ERDS,
    RELATIONS,
    childList('Filters', 'filter'),
    childList('Actions', 'action'),
    { title: 'Inputs', partial: 'table/inputs' },
    {
      title: 'Analysis Options',
      fields: [
        {
          property: 'type',
          label: 'Table Type',
          key: 'type',
          help: 'A record for each input record (Calculate, Calculate by Set), each key (Merge, Aggregate) or each combination (Cartesian).',
          kind: choiceKind(TABLE_TYPES),
          default: 'calculate',
          redraws: true,
        },
        {
          property: 'period',
          label: 'Period',
          help: 'A Transactional run makes one recordset. Daily and Monthly make one for each finished period; Variable, one since the last.',
          kind: choiceKind(PERIODS),
          default: 'transactional',
          redraws: true,
        },
        flag('static', 'Static', 'It runs only when it is the target. Other runs read what it already holds.'),
        {
          property: 'defaultDataRange',
          label: 'Default Data Range',
          help: 'Latest: each run or import replaces the picture. All: they add up. A table made in the portal starts as All, until its first file or pull pipe.',
          kind: choiceKind(DATA_RANGES),
          default: 'latest',
        },
        ...under({ title: 'Multipliers', folded: true }, [
          expression(
            'inputMultiplier',
            'Input Multiplier',
            'A list, such as 1..12. The run repeats for each element, as _inputMultiplier.',
            { kind: ruleKind },
          ),
          expression(
            'outputMultiplier',
            'Output Multiplier',
            'A list. Each record is made once for each element, as _outputMultiplier.',
            { kind: ruleKind },
          ),
        ]),
        expression(
          'outputFilter',
          'Output Filter',
          'Keeps only the records for which this is true, such as _out.Owed != 0.',
        ),
        ...under({ title: 'Superseding', folded: true }, [
          flag('trackSupersededData', 'Track Superseded Data', 'A record that is replaced stays, as history.', {
            redraws: true,
          }),
          {
            property: 'supersedePipeId',
            label: 'Supersede Items on Pipe',
            key: 'supersedeOnPipe',
            help: 'A pipe from the table to itself. Each new record replaces those that this pipe matched for it.',
            kind: pipeKind,
            default: null,
            redraws: true,
            shownWhen: {
              description: 'tables with Track Superseded Data',
              test: ({ trackSupersededData }) => trackSupersededData === true,
            },
          },
          expression('retireWhen', 'Retire When', 'Where this is true, the key is deleted instead of replaced.', {
            kind: ruleKind,
            shownWhen: { description: 'tables with Supersede Items on Pipe', test: supersedes },
          }),
        ]),
      ],
    },
    RETENTION,
    ANALYSIS_MODELS,
    ADVANCED,
    USED_BY,
    TABLE_PERMISSIONS,
    AUDIT_SUMMARY,
  ],
  implications: [
    { key: 'trackSupersededData', value: true, because: 'Audit Manual Changes needs it.', when: isAudited },
    { key: 'trackSupersededData', value: true, because: 'Supersede Items on Pipe needs it.', when: supersedes },
    { key: 'defaultDataRange', value: 'all', because: 'Always All with Supersede Items on Pipe.', when: supersedes },
    { key: 'primaryKeyGenerator', value: 'sequence', when: (own) => isSet(own, 'primaryKeyGeneratorSequence') },
    PARTITIONED_SCHEME,
    ...RETENTION_IMPLICATIONS,
  ],
  check: (own, written) => [...checkRetention(own), ...checkStorage(written), ...checkGenerator(own)],
  risks: (before, after) => [...retentionRisks(before, after), ...auditRisks(before, after)],
};
