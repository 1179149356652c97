const described = { description: 'A note\non two lines' };

export const TABLES_WITH_VIEWS = [
  {
    name: 'Depots',
    attributes: [{ name: 'Code', primaryKey: true }, { name: 'Town' }, { name: 'Page' }],
    filters: [
      { name: 'Near', formTable: 'Loads', all: [{ attribute: 'Town', is: 'equals', expression: '_form.Town' }] },
    ],
    views: [{ name: 'Pick', attributes: ['Code'], backgroundFilter: 'Near' }],
  },
  {
    name: 'Loads',
    defaultView: 'List',
    retention: { keepDays: 3, deleteFilter: 'Heavy' },
    attributes: [{ name: 'Depot' }, { name: 'Town' }, { name: 'Tonnes', type: 'decimal' }],
    relationships: [{ name: 'Depot', foreignKey: 'Depot', refersTo: 'Depots', key: 'Code' }],
    actions: [{ name: 'Drop', steps: [{ do: 'delete' }] }],
    filters: [
      { name: 'Heavy', ...described, any: [{ attribute: 'Tonnes', is: 'between', expression: ['10 * 2', '99'] }] },
      { name: 'In town', all: [{ attribute: 'Town', is: 'equals', expression: '_prompt.Town' }] },
    ],
    sortOrders: [
      { name: 'Heaviest', ...described, sort: ['Tonnes desc', { attribute: 'Town', relationship: 'Depot' }] },
      { name: 'Most', sort: [{ attribute: 'Tonnes', aggregate: 'sum', descending: true }] },
    ],
    views: [
      {
        name: 'List',
        ...described,
        attributes: [
          'Town',
          { attribute: 'Tonnes', label: 'Weight', format: '0.0', width: 120, quickFilter: '>1' },
          { attribute: 'Page', relationship: 'Depot', display: 'link' },
          'UpdatedTime',
        ],
        backgroundFilter: 'Heavy',
        filters: ['In town'],
        defaultFilter: 'In town',
        defaultSortOrder: 'Heaviest',
        dataRange: 'all',
        includeHistoryRecords: true,
        search: 'Leeds',
        showTotals: true,
        formattingRules: [
          { expression: '_out.Tonnes > 40', style: 'red' },
          { expression: 'true', style: 'bold', attribute: 'Town' },
        ],
        actions: ['Drop'],
      },
      {
        name: 'By town',
        displayType: 'stackedBar',
        attributes: ['Town', 'Depot', { attribute: 'Tonnes', aggregate: 'sum' }],
        defaultSortOrder: 'Most',
        recordsView: 'List',
      },
      {
        name: 'Monthly',
        attributes: [
          { attribute: 'UpdatedTime', by: 'month' },
          { attribute: 'Tonnes', aggregate: 'sum' },
        ],
      },
      {
        name: 'Entry',
        displayType: 'form',
        attributes: ['Town', { attribute: 'Depot', selectionView: { table: 'Depots', view: 'Pick' } }],
      },
    ],
  },
  {
    name: 'Heavy loads',
    pipes: [{ name: 'in', from: 'Loads', filter: 'Heavy' }],
    attributes: [{ name: 'Town', expression: 'in.Town' }],
  },
];

export const FILE_TABLE_WITH_VIEW = {
  name: 'Photos',
  defaultView: 'Wall',
  views: [{ name: 'Wall', displayType: 'cards', attributes: ['Name', { attribute: 'Url', display: 'preview' }] }],
};
