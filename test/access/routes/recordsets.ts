export default {
  'GET /tables/:id/recordsets': 'view',
  'GET /tables/:id/recordsets/:recordsetId': 'view',
  'GET /tables/:id/recordsets/:recordsetId/copy': 'design',
  'POST /tables/:id/recordsets/:recordsetId/copy': 'design',
  'GET /tables/:id/rollback': 'design',
  'POST /tables/:id/rollback': 'design',
  'GET /runs/:activityId/rollback': 'design',
  'POST /runs/:activityId/rollback': 'design',
  'GET /tables/:id/restore': 'design',
  'POST /tables/:id/restore': 'design',
  'GET /tables/:id/retention': 'design',
  'POST /tables/:id/retention': 'design',
};
