export default {
  'POST /datasources/:id/test': 'administer',
  'GET /exporters/:id': 'design',
  'POST /exports/:id/send': 'design',
  'POST /exports/:id/dismiss': 'design',
};
