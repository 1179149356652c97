export default {
  'GET /tables/:id/recordsets': 'view',
  'GET /tables/:id/rollback': 'design',
  'POST /tables/:id/rollback': 'design',
};
