export default { 'POST /demo': 'design' };
