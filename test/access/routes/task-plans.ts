export default {
  'GET /console/:id/log': 'edit',
};
