import { tableWithId, type ChildObject, type TableDefinition } from '../model/definitions.js';
import { defaultsOf, type ChildType, type ObjectType } from '../model/object-type.js';
import { listOldValues } from '../publishing/listed-values.js';
import { ATTRIBUTE, MAX_ATTRIBUTES } from './attribute.declaration.js';
import { AttributeEntity } from './attribute.entity.js';
import { TABLE } from './table.declaration.js';
import { TableEntity } from './table.entity.js';

export const TABLE_TYPE: ObjectType<TableDefinition> = {
  declaration: TABLE,
  entity: TableEntity,
  collection: 'tables',
  blank: { rangeAssumed: false },
  proposal: () => ({ defaultDataRange: 'all', trackSupersededData: true }),
  address: ({ id }) => `/tables/${id}`,
  tabData: async ({ db }, _model, table) => ({ oldValues: await listOldValues(db, table) }),
};

export const ATTRIBUTE_TYPE: ChildType = {
  declaration: ATTRIBUTE,
  entity: AttributeEntity,
  collection: 'tables',
  list: { key: 'attributes', most: MAX_ATTRIBUTES },
  blank: { typeInferred: false, holds: null },
  tabData: async ({ db }, model, attribute) => ({
    oldValues: await listOldValues(db, tableWithId(model, (attribute as ChildObject).tableId), attribute.id),
  }),
};

/** What every kind of table shares. `settings` are the Table tab's fields that it lacks and does not leave at their defaults. */
export function kindOfTable(settings: Partial<TableDefinition>): Pick<ObjectType, 'entity' | 'collection' | 'blank'> {
  return {
    entity: TableEntity,
    collection: 'tables',
    blank: { ...TABLE_TYPE.blank, ...defaultsOf(TABLE), ...settings },
  };
}
