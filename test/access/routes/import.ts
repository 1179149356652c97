export default {
  'GET /import': 'edit',
  'POST /import': 'edit',
  'GET /import/:id': 'edit',
  'POST /import/:id/answer': 'edit',
  'GET /import/uploads/:id': 'edit',
  'POST /import/uploads/:id': 'edit',
  'POST /import/uploads/:id/remove': 'edit',
  'GET /tables/:id/recordsets/:recordsetId/original': 'view',
  'GET /tables/:id/recordsets/:recordsetId/rejected': 'view',
};
