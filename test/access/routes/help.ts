export default {
  'GET /help': 'view',
  'GET /help/:page': 'view',
  'GET /help/:folder/:file': 'view',
};
