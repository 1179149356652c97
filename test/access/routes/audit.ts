export default {
  'GET /audit': 'design',
  'GET /audit/download': 'design',
  'POST /audit/:entry/restore/:position': 'design',
};
