import { csv } from '../support/engine.js';

export const ITEMS = csv(
  'Ref,Region,Amount,Owner,Due,At',
  [
    ['A', 'North', '10.50'],
    ['B', 'North', '20.25'],
    ['C', 'South', '300'],
    ['D', 'North', '0'],
  ].map((row) => [...row, '', '', '']),
);

export const ASSIGN = {
  name: 'Assign',
  description: 'Give them to someone.',
  inputForm: [
    { name: 'Owner', mandatory: true, default: '_user.name' },
    { name: 'Due', type: 'date' },
    { name: 'Level', type: 'decimal', choices: ['1.5', '2'], default: '1.50' },
    { name: 'Urgent', type: 'trueFalse' },
  ],
  steps: [{ do: 'update', set: { Owner: '_prompt.Owner + if(_prompt.Urgent, "!", "")', Due: '_prompt.Due' } }],
  resultMessage: '${_action}: ${listToString(_grid.Ref)} to ${_prompt.Owner} at ${_prompt.Level}.',
};

export const WRITE_OFF = {
  name: 'Write off',
  fileTable: 'Evidence',
  contextParameters: [
    { name: 'Total', expression: 'sum(_grid.Amount)' },
    { name: 'Over', expression: '_context.Total - 100' },
  ],
  validationExpression: 'if(_context.Over > 0, error("That is " + _context.Over + " too much."), warning("Careful"))',
  steps: [
    { do: 'update', set: { Amount: '0', Owner: '"was " + in.Amount + ", is " + _out.Amount' } },
    {
      do: 'insertEach',
      table: 'Journal',
      set: { Ref: 'in.Ref + listToString(_files)', Amount: '-in.Amount', Papers: '_folderId' },
    },
  ],
  resultMessage:
    'Wrote off ${_context.Total} (was ${sum(_grid.Amount)}): ${_updated}, ${_inserted}, ${_warnings}, ${_file.name}',
};

/** Tables whose names end in `suffix`, so that each test has its own. */
export function modelWith(
  actions: readonly { name: string; [key: string]: unknown }[],
  suffix = '',
  more: object = {},
) {
  const actionNames = actions.map(({ name }) => name);
  const text = JSON.stringify({
    millrace: 1,
    fileTables: [{ name: 'Evidence' }],
    tables: [
      {
        name: 'Items',
        attributes: [
          { name: 'Ref', primaryKey: true },
          { name: 'Region' },
          { name: 'Amount', type: 'decimal' },
          { name: 'Owner' },
          { name: 'Due', type: 'date' },
          { name: 'At', type: 'datetime' },
        ],
        filters: [{ name: 'North', all: [{ attribute: 'Region', is: 'equals', value: 'North' }] }],
        actions,
        views: [
          { name: 'Northern', backgroundFilter: 'North', actions: actionNames },
          { name: 'One', displayType: 'form', actions: actionNames },
          { name: 'Bare' },
        ],
        ...more,
      },
      {
        name: 'Journal',
        defaultDataRange: 'all',
        attributes: [
          { name: 'Ref', mandatory: true },
          { name: 'Amount', type: 'decimal', validationExpression: '_out.Amount != 0' },
          { name: 'Papers', type: 'files', fileTable: 'Evidence' },
        ],
      },
      {
        name: 'Totals',
        pipes: [{ name: 'in', from: 'Items' }],
        attributes: [{ name: 'Share', type: 'decimal', expression: 'do(warning("Saw " + in.Ref), in.Amount)' }],
      },
    ],
  });
  return text.replace(/"(Items|Journal|Totals|Evidence)"/g, `"$1${suffix}"`);
}
