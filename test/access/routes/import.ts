export default {
  'GET /import': 'edit',
  'POST /import': 'edit',
  'GET /import/:id': 'edit',
  'POST /import/:id/answer': 'edit',
};
