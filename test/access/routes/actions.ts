export default {
  'POST /actions/:id/form': 'edit',
  'POST /actions/:id/run': 'edit',
  'GET /actions/:id/result': 'edit',
};
