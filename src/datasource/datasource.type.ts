import type { Plain } from '../model/definitions.js';
import type { ObjectType } from '../model/object-type.js';
import { fieldsOf } from '../property-tab/declaration.js';
import { DATASOURCE, DATASOURCE_TYPES } from './datasource.declaration.js';
import { DatasourceEntity } from './datasource.entity.js';

export type Datasource = Plain<DatasourceEntity>;

export function missingFrom(datasource: Datasource): { property: string; message: string }[] {
  const needed = datasource.type === 'http' ? ['baseUrl'] : ['host', 'database', 'userName'];
  return fieldsOf(DATASOURCE)
    .filter(({ property }) => needed.includes(property) && Reflect.get(datasource, property) === null)
    .map(({ property, label }) => ({ property, message: `${label} is needed.` }));
}

export const DATASOURCE_TYPE: ObjectType<Datasource> = {
  declaration: DATASOURCE,
  entity: DatasourceEntity,
  collection: 'datasources',
  blank: { changedBy: 'all' },
  privilege: 'administer',
  problems: (_model, datasource) => missingFrom(datasource),
  summary: (_model, { type }) => DATASOURCE_TYPES[type].label,
};
