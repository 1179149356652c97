export default {
  'POST /filters/count': 'design',
  'GET /save-view': 'design',
  'POST /save-view': 'design',
  'POST /views/:id/selection/:attribute': 'edit',
};
