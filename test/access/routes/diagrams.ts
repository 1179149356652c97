const screens = ['/analysis-models', '/erds'].flatMap((base) =>
  ['', '/graph', '/find', '/:id', '/:id/graph', '/:id/find'].map((rest) => [`GET ${base}${rest}`, 'design']),
);

export default {
  ...Object.fromEntries(screens),
  'POST /diagrams': 'design',
  'POST /diagrams/tables': 'design',
  'POST /diagrams/pipes': 'design',
  'POST /diagrams/relationships': 'design',
  'POST /diagrams/static': 'design',
  'POST /diagrams/:id/tables': 'design',
  'POST /diagrams/:id/remove': 'design',
  'POST /diagrams/:id/positions': 'design',
  'POST /diagrams/:id/arrange': 'design',
  'GET /tables/:id/attributes/:attributeId/targets': 'view',
  'GET /tables/:id/records/:uid/related': 'view',
};
