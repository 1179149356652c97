export const TABLE_WITH_ACTION = {
  name: 'Queries',
  attributes: [{ name: 'Status' }, { name: 'Sum', type: 'decimal' }],
  actions: [
    {
      name: 'Close',
      actsOn: 'filtered',
      description: 'A note\non two lines',
      inputForm: [{ name: 'Level', type: 'integer', mandatory: true, default: '1', choices: ['1', '2'] }],
      fileTable: 'Scans',
      filesMandatory: true,
      contextParameters: [{ name: 'Total', expression: 'sum(_grid.Sum)' }],
      validationExpression: 'if(_context.Total > 9, error("Too much"))',
      steps: [
        {
          do: 'update',
          filter: { all: [{ attribute: 'Status', is: 'isNull' }] },
          set: [{ attribute: 'Status', expression: '"Closed " + _prompt.Level' }],
        },
        { do: 'insertEach', table: 'Remarks', set: [{ attribute: 'Move', expression: 'in.UID' }] },
      ],
      runTable: 'Matched',
      runTaskPlan: 'Month End',
      resultMessage: 'Closed ${_updated}.',
    },
  ],
};
