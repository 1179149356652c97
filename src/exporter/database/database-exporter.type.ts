import { datasourceKind, datasourceProblem } from '../../datasource/datasource-kind.js';
import { needed, statementKind } from '../../datasource/fields.js';
import type { Plain } from '../../model/definitions.js';
import type { ObjectType } from '../../model/object-type.js';
import type { Declaration } from '../../property-tab/declaration.js';
import { exporterType, type ExporterDefinition } from '../exporter.type.js';
import { exporterSections } from '../fields.js';
import { DatabaseExporterEntity } from './database-exporter.entity.js';

export type DatabaseExporter = ExporterDefinition & Plain<DatabaseExporterEntity>;

const DATABASE_EXPORTER: Declaration = {
  name: 'database-exporter',
  label: 'Database Exporter',
  icon: 'database-zap',
  toolbar: 'exporter/toolbar',
  sections: exporterSections([
    {
      title: 'Database',
      fields: [
        {
          property: 'datasourceId',
          label: 'Datasource',
          help: 'The database to write to.',
          kind: datasourceKind('database'),
          default: null,
        },
        {
          property: 'statement',
          label: 'Statement',
          help: 'Run for each record, all in one transaction: insert into owed (account, amount) values ({in.Account}, {in.Owed}).',
          kind: statementKind,
          default: null,
        },
      ],
    },
  ]),
};

export const DATABASE_EXPORTER_TYPE: ObjectType<DatabaseExporter> = {
  ...exporterType<DatabaseExporter>('database', (model, { datasourceId, statement }) => [
    ...datasourceProblem(model, datasourceId, 'database'),
    ...needed(statement, 'statement', 'Statement'),
  ]),
  declaration: DATABASE_EXPORTER,
  extension: DatabaseExporterEntity,
  summary: (model, { datasourceId }) => model.datasources.get(datasourceId ?? 0)?.name ?? '',
};
