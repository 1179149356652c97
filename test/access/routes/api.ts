const ROOTS = [
  ...['applications', 'sequences', 'fileTables', 'tables', 'analysisModels', 'erds', 'taskPlans'],
  ...['fileCollectors', 'databaseCollectors', 'httpCollectors', 'fileExporters', 'databaseExporters', 'httpExporters'],
];
const CHILDREN = ['attributes', 'pipes', 'relationships', 'filters', 'sortOrders', 'actions', 'views'];

function objects(collection: string, privilege: string) {
  const path = `/api/model/${collection}`;
  const routes = [`GET ${path}`, `POST ${path}`, `GET ${path}/:name`, `PUT ${path}/:name`, `DELETE ${path}/:name`];
  return routes.map((route) => [route, privilege]);
}

export default {
  'GET /api-reference': 'view',
  'GET /api-reference/openapi.json': 'view',
  'GET /api/tables': 'view',
  'GET /api/tables/:table': 'view',
  'GET /api/openapi.json': 'view',
  'GET /api/tables/:table/records': 'view',
  'POST /api/tables/:table/search': 'view',
  'GET /api/tables/:table/totals': 'view',
  'GET /api/tables/:table/download': 'view',
  'GET /api/tables/:table/records/:uid': 'view',
  'GET /api/tables/:table/records/:uid/history': 'view',
  'POST /api/tables/:table/changes': 'edit',
  'POST /api/tables/:table/records': 'edit',
  'PATCH /api/tables/:table/records/:uid': 'edit',
  'DELETE /api/tables/:table/records/:uid': 'edit',
  'PATCH /api/tables/:table/records': 'edit',
  'DELETE /api/tables/:table/records': 'edit',
  'POST /api/tables/:table/actions/:action': 'edit',
  'GET /api/tables/:table/actions/:action/results/:key': 'edit',
  'POST /api/tables/:table/imports': 'edit',
  'GET /api/tables/:table/recordsets/:id/original': 'view',
  'GET /api/tables/:table/recordsets/:id/rejected': 'view',
  'POST /api/tables/:table/files': 'edit',
  'GET /api/tables/:table/files/:uid': 'view',
  'POST /api/tables/:table/runs': 'design',
  'POST /api/task-plans/:plan/runs': 'design',
  'GET /api/task-plans/:plan': 'design',
  'DELETE /api/task-plans/:plan/suspension': 'design',
  'GET /api/activities': 'design',
  'GET /api/activities/:id': 'view',
  'GET /api/activities/:id/log': 'view',
  'POST /api/activities/:id/cancel': 'view',
  'GET /api/tables/:table/recordsets': 'view',
  'POST /api/tables/:table/rollback': 'design',
  'POST /api/activities/:id/rollback': 'design',
  'POST /api/tables/:table/restore': 'design',
  'GET /api/audit': 'design',
  'GET /api/audit/:id': 'design',
  'GET /api/model': 'design',
  'POST /api/model': 'design',
  ...Object.fromEntries([
    ...[...ROOTS, ...CHILDREN.map((list) => `tables/:table/${list}`)].flatMap((each) => objects(each, 'design')),
    ...['datasources', 'mailAccounts'].flatMap((each) => objects(each, 'administer')),
  ]),
};
