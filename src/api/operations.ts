import { z } from 'zod';
import { MODEL_FILE, MODEL_OBJECTS } from './model/operations.js';
import { openApiOf, type OpenApi } from './openapi.js';
import { operation, type OperationGroup } from './operation.js';
import { ACTIONS } from './operations/actions.js';
import { ACTIVITIES } from './operations/activities.js';
import { AUDIT } from './operations/audit.js';
import { CHANGES } from './operations/changes.js';
import { COMPARE } from './operations/compare.js';
import { FILES } from './operations/files.js';
import { HISTORY } from './operations/history.js';
import { IMPORTS } from './operations/imports.js';
import { RECORDS } from './operations/records.js';
import { RUNS } from './operations/runs.js';
import { TABLES } from './operations/tables.js';
import { TRACES } from './operations/trace.js';

const DESCRIPTION = operation({
  id: 'getOpenApi',
  method: 'GET',
  path: '/openapi.json',
  needs: 'view',
  summary: 'Describe this API in OpenAPI 3.1',
  reply: z.looseObject({ openapi: z.string() }),
  perform: () => Promise.resolve(openApi()),
});

const GROUPS: readonly OperationGroup[] = [
  { name: 'Tables', operations: [...TABLES, DESCRIPTION] },
  { name: 'Reading records', operations: RECORDS },
  { name: 'Changing records', operations: [...CHANGES, ...ACTIONS] },
  { name: 'Imports and files', operations: [...IMPORTS, ...FILES] },
  { name: 'Runs and task plans', operations: [...RUNS, ...ACTIVITIES] },
  { name: 'History and audit', operations: [...HISTORY, ...COMPARE, ...TRACES, ...AUDIT] },
  { name: 'The model file', operations: MODEL_FILE },
  ...MODEL_OBJECTS,
];

export const OPERATIONS = GROUPS.flatMap(({ operations }) => operations);

let described: OpenApi | undefined;

export function openApi(): OpenApi {
  return (described ??= openApiOf(GROUPS));
}
