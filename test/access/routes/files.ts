export default {
  'GET /files/:id/:uid/:name': 'view',
  'GET /tables/:id/files': 'view',
  'GET /tables/:id/files/tiles': 'view',
  'GET /tables/:id/files/:uid/thumbnail': 'view',
  'GET /tables/:id/files/:uid/display': 'view',
  'POST /tables/:id/files': 'edit',
  'POST /tables/:id/files/:uid/delete': 'edit',
};
