const described = { description: 'A note\non two lines' };

const diagram = {
  application: 'Finance',
  ...described,
  tables: ['Moves', 'Remarks'],
  positions: { Moves: '0, -8', Remarks: '320, 96' },
};

export const DIAGRAMS = { analysisModels: [{ name: 'Flow', ...diagram }], erds: [{ name: 'Keys', ...diagram }] };

export const RELATED_TABLE = {
  name: 'Remarks',
  attributes: [{ name: 'Move', type: 'integer' }],
  relationships: [{ name: 'About', foreignKey: 'Move', refersTo: 'Moves', key: 'Ref', ...described }],
};
