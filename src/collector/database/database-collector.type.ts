import { datasourceKind, datasourceProblem } from '../../datasource/datasource-kind.js';
import { needed, statementKind } from '../../datasource/fields.js';
import type { Plain, TableDefinition } from '../../model/definitions.js';
import type { ObjectType } from '../../model/object-type.js';
import type { Declaration } from '../../property-tab/declaration.js';
import { collectorType } from '../collector.type.js';
import { collectorSections, optional } from '../fields.js';
import { DatabaseCollectorEntity } from './database-collector.entity.js';

export type DatabaseCollectorDefinition = TableDefinition &
  Plain<DatabaseCollectorEntity> & { readonly collects: 'database' };

const DATABASE_COLLECTOR: Declaration = {
  name: 'database-collector',
  label: 'Database Collector',
  icon: 'database-arrow-down',
  toolbar: 'collector/toolbar',
  sections: collectorSections({
    title: 'Source',
    fields: [
      optional(
        'datasourceId',
        'Datasource',
        'The database to read. Only an administrator can add one.',
        datasourceKind('database'),
      ),
      optional(
        'statement',
        'Statement',
        'A query. Each {expression} is a bound parameter, as in day >= {_fromDate}, and a list expands, as in id in ({_keyList}).',
        statementKind,
      ),
    ],
  }),
};

export const DATABASE_COLLECTOR_TYPE: ObjectType<DatabaseCollectorDefinition> = {
  ...collectorType<DatabaseCollectorDefinition>('database', (model, { datasourceId, statement }) => [
    ...datasourceProblem(model, datasourceId, 'database'),
    ...needed(statement, 'statement', 'Statement'),
  ]),
  declaration: DATABASE_COLLECTOR,
  extension: DatabaseCollectorEntity,
};
