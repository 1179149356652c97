export default { 'GET /metrics': 'public' };
