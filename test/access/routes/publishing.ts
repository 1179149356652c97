export default {
  'GET /recently-deleted': 'design',
  'POST /temp-tables/:id/restore': 'design',
  'POST /tables/:id/publish': 'design',
};
