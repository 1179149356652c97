export default {
  'POST /tabs/object/:id/copy': 'design',
  'POST /tabs/object/:id/move': 'design',
  'GET /tabs/object/:id/from-inputs': 'design',
  'POST /tabs/object/:id/from-inputs': 'design',
};
