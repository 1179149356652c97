import { z } from 'zod';
import { isAudited } from '../../engine/changes/editable.js';
import { readableAttributes } from '../../engine/model.js';
import { tablesByName } from '../../model/definitions.js';
import { ModelService } from '../../model/model.service.js';
import { viewable } from '../../platform/permissions.js';
import { SCALAR_TYPES } from '../../platform/value-type.js';
import { operation } from '../operation.js';

const TYPE = z.enum(Object.keys(SCALAR_TYPES));
const KIND = z.string().describe('Such as table, file-table or file-collector.');
const NAMES = z.array(z.string());

const namesOf = (objects: readonly { readonly name: string }[]): string[] => objects.map(({ name }) => name);

export const TABLES = [
  operation({
    id: 'findTables',
    method: 'GET',
    path: '/tables',
    needs: 'view',
    summary: 'List the tables that you may view',
    reply: z.object({ tables: z.array(z.object({ name: z.string(), kind: KIND })) }),
    async perform({ services, context }) {
      const model = await services.get(ModelService).current(context);
      return { tables: viewable(context.actor, tablesByName(model)).map(({ name, kind }) => ({ name, kind })) };
    },
  }),
  operation({
    id: 'describeTable',
    method: 'GET',
    path: '/tables/:table',
    needs: 'view',
    summary: 'Describe what a table holds and offers',
    reply: z.object({
      name: z.string(),
      kind: KIND,
      defaultDataRange: z.enum(['latest', 'all']),
      audited: z.boolean().describe('Whether manual changes keep their history.'),
      attributes: z.array(z.object({ name: z.string(), type: TYPE, primaryKey: z.boolean() })),
      ...{ views: NAMES, filters: NAMES, sortOrders: NAMES },
      actions: z.array(
        z.object({
          name: z.string(),
          actsOn: z.enum(['selected', 'filtered', 'nothing']),
          inputs: z.array(z.object({ name: z.string(), type: TYPE, mandatory: z.boolean() })),
        }),
      ),
    }),
    async perform(call) {
      const [{ table }, { actor }] = [await call.table(), call.context];
      const { name, kind, defaultDataRange, views, filters, sortOrders } = table;
      return {
        ...{ name, kind, defaultDataRange, audited: isAudited(table) },
        attributes: readableAttributes(table).map(({ name, type, primaryKey }) => ({ name, type, primaryKey })),
        ...{ views: namesOf(viewable(actor, views)), filters: namesOf(filters), sortOrders: namesOf(sortOrders) },
        actions: viewable(actor, table.actions).map(({ name, actsOn, inputForm }) => ({
          ...{ name, actsOn },
          inputs: inputForm.map(({ name, type, mandatory }) => ({ name, type, mandatory })),
        })),
      };
    },
  }),
];
