export default {
  'GET /new-table': 'design',
  'GET /new-table/:scenario': 'design',
  'POST /new-table/:scenario': 'design',
  'POST /new-table/:scenario/draft': 'design',
};
