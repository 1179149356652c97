export default {
  'GET /tables/:id': 'view',
  'GET /tables/:id/download': 'view',
};
