export default {
  'POST /tables/:id/run': 'design',
  'GET /tables/:id/run': 'design',
  'GET /tables/:id/recordsets/:recordsetId/unmatched/:pipeId': 'view',
  'GET /tables/:id/errors': 'design',
  'GET /console': 'design',
  'GET /console/:id': 'view',
  'POST /console/:id/cancel': 'view',
};
