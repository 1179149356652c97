export default {
  'GET /tables/:id/trace/:version': 'view',
  'GET /api/tables/:table/trace/:version': 'view',
};
