import { TABLE_WITH_ACTION } from './every-action-field.js';
import { COLLECTORS } from './every-collector-field.js';
import { DIAGRAMS, RELATED_TABLE } from './every-diagram-field.js';
import { DATASOURCES_AND_EXPORTERS } from './every-exporter-field.js';
import { withPermissions } from './every-permission-field.js';
import { PLANS_AND_MAIL } from './every-plan-field.js';
import { FILE_TABLE_WITH_VIEW, TABLES_WITH_VIEWS } from './every-view-field.js';

const described = { description: 'A note\non two lines' };

/** A sound model that sets every field that a model file can hold. */
export const EVERY_FIELD = withPermissions({
  millrace: 1,
  applications: [{ name: 'Finance', ...described }],
  sequences: [{ name: 'Tickets', application: 'Finance', startValue: 1000, blockSize: 10, ...described }],
  fileTables: [
    FILE_TABLE_WITH_VIEW,
    {
      name: 'Scans',
      application: 'Finance',
      ...described,
      enabled: false,
      fileLocation: '/secure',
      readOnly: true,
      databaseView: 'v_files',
      retention: {
        keepSupersededDays: 30,
        keepSupersededRecordsets: 0,
        deleteFilter: { all: [{ attribute: 'Label', is: 'equals', value: 'draft' }] },
      },
    },
  ],
  tables: [
    {
      name: 'Moves',
      application: 'Finance',
      ...described,
      defaultDataRange: 'all',
      retention: {
        keepDays: 90,
        keepRecordsets: 12,
        keepSupersededDays: 30,
        keepSupersededRecordsets: 0,
        deleteFilter: { all: [{ attribute: 'Status', is: 'equals', value: 'closed' }] },
      },
      primaryKeyGeneratorSequence: 'Tickets',
      advancedProperties: 'workingMemory=64MB\nstatementTimeout=10min',
      databaseView: 'v_tickets',
      indexScheme: 'all',
      attributes: [
        { name: 'Ref', type: 'integer', precision: 12, primaryKey: true, indexed: true, ...described },
        { name: 'Account', length: 20, mandatory: true, displayName: true },
        { name: 'Scan', type: 'file', fileTable: 'Scans' },
        { name: 'Papers', type: 'files', fileTable: 'Scans' },
        { name: 'Site', display: 'link' },
        { name: 'Status', default: '"open"', choices: ['open', 'closed', '007'] },
        {
          name: 'Net',
          type: 'decimal',
          significantFigures: 12,
          decimalPlaces: 2,
          validationExpression: '_out.Net != 0',
        },
      ],
    },
    {
      name: 'Days',
      enabled: false,
      period: 'daily',
      startDate: '2026-03-31',
      static: true,
      runAlone: true,
      inputMultiplier: '1..3',
      outputMultiplier: '[1, 2]',
      attributes: [{ name: 'N', type: 'integer', expression: '1' }],
    },
    {
      name: 'Weeks',
      period: 'daily',
      startDate: '2026-03-31',
      pipes: [
        {
          name: 'in',
          from: 'Days',
          fromOffset: -6,
          toOffset: 0,
          maxRecordsets: 7,
          readFutureData: true,
          allowIncompleteRecordsets: true,
        },
        { name: 'spare', from: 'Days', type: 'push', enabled: false, ...described },
      ],
      attributes: [{ name: 'N', type: 'integer', expression: 'in.N' }],
    },
    {
      name: 'Matched',
      type: 'merge',
      outputFilter: '_out.Step != 0',
      allowPartialSetProcessing: true,
      preventParallelProcessing: true,
      pipes: [
        {
          name: 'each',
          from: 'Moves',
          static: true,
          multiplier: true,
          mandatory: true,
          group: ['Account'],
          sort: ['Ref desc'],
          maxPerGroup: 5,
          attributes: ['Account', 'Ref', { attribute: 'Net', label: 'Amount' }],
          filter: { any: [{ attribute: 'Status', is: 'in', value: ['open', '007'] }] },
          dataExpected: true,
          includeHistory: true,
        },
        {
          name: 'all',
          from: 'Moves',
          strategy: 'directed',
          workerSize: 50,
          maxWorkers: 2,
          group: ['Account'],
          aggregates: [{ name: 'Most', attribute: 'Net', function: 'maximum' }],
        },
      ],
      attributes: [
        { name: 'Step', type: 'integer', expression: '1', local: true },
        { name: 'Ref', type: 'integer', expression: 'each.Ref', primaryKey: true, cached: true },
        { name: 'Comment', type: 'bigstring', kept: true },
      ],
    },
    {
      name: 'Near',
      type: 'aggregate',
      keyTolerances: ['0.05'],
      auditManualChanges: true,
      pipes: [{ name: 'in', from: 'Moves', group: ['Net'] }],
      attributes: [{ name: 'N', type: 'integer', expression: '_count' }],
    },
    {
      name: 'Passing',
      storageType: 'inMemory',
      inMemoryCacheSize: 500,
      pipes: [
        { name: 'in', from: 'Moves' },
        {
          name: 'best',
          from: 'Moves',
          type: 'lookup',
          index: { Account: 'in.Account' },
          indexType: 'best',
          extractionFilter: 'best.Net > in.Net',
          onNoMatch: 'fail',
        },
      ],
      attributes: [{ name: 'Account', expression: 'in.Account', key: true }],
    },
    {
      name: 'Standing',
      supersedeOnPipe: 'old',
      retireWhen: 'in.Status == "closed"',
      pipes: [
        { name: 'in', from: 'Moves' },
        { name: 'old', from: 'Standing', type: 'lookup', index: { Account: 'in.Account' } },
      ],
      attributes: [{ name: 'Account', expression: 'in.Account' }],
    },
    { name: 'Scratch', auditManualChanges: false, attributes: [{ name: 'Text' }] },
    TABLE_WITH_ACTION,
    RELATED_TABLE,
    ...TABLES_WITH_VIEWS,
  ],
  ...COLLECTORS,
  ...DATASOURCES_AND_EXPORTERS,
  ...DIAGRAMS,
  ...PLANS_AND_MAIL,
});
