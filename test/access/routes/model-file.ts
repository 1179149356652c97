export default {
  'GET /model-file': 'design',
  'GET /model-file/download': 'design',
  'GET /model-file/schema.json': 'public',
  'POST /model-file/plan': 'design',
  'POST /model-file/apply': 'design',
};
