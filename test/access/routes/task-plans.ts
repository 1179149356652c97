export default {
  'GET /console/:id/log': 'view',
  'POST /task-plans/:id/run': 'design',
  'POST /task-plans/:id/clear': 'design',
  'POST /mail-accounts/:id/test': 'administer',
  'POST /mail-accounts/:id/collect': 'administer',
};
