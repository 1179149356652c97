export default {
  'POST /datasources/:id/test': 'administer',
};
