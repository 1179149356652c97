export default {
  'GET /tables/:id/attributes/:attributeId/targets': 'view',
  'GET /tables/:id/records/:uid/related': 'view',
};
