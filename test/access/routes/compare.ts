export default {
  'GET /tables/:id/compare': 'view',
  'GET /tables/:id/compare/download': 'view',
  'GET /api/tables/:table/compare': 'view',
  'GET /api/tables/:table/compare/records': 'view',
  'GET /api/tables/:table/compare/download': 'view',
};
