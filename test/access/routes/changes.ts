export default {
  'POST /tables/:id/changes': 'edit',
  'POST /tables/:id/auditing': 'design',
  'GET /tables/:id/new-record': 'edit',
  'POST /tables/:id/new-record': 'edit',
  'GET /tables/:id/records/:uid': 'view',
  'POST /tables/:id/records/:uid': 'edit',
  'POST /tables/:id/records/:uid/restore': 'edit',
};
