export default {
  'GET /healthz': 'public',
  'GET /setup': 'public',
  'POST /setup': 'public',
  'GET /sign-in': 'public',
  'POST /sign-in': 'public',
  'POST /sign-out': 'public',
  'GET /': 'view',
  'GET /repository': 'view',
  'GET /palette': 'view',
  'GET /functions': 'view',
};
