export default {
  'GET /tabs/:type/:id': 'design',
  'POST /tabs/:type/:id': 'design',
  'POST /tabs/:type/:id/draft': 'design',
  'POST /tabs/:type/:id/expression/names': 'design',
  'POST /tabs/:type/:id/expression/check': 'design',
  'POST /tabs/:type/:id/expression/preview': 'design',
  'GET /tabs/table/:id/publication': 'design',
  'GET /tabs/object/:id/delete': 'design',
  'POST /tabs/object/:id/delete': 'design',
};
