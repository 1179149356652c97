import type { FileAttribute } from '../formats/table-reader.js';
import { tableWithId, withTable, type AttributeDefinition, type TableDefinition } from '../model/definitions.js';
import type { ModelService } from '../model/model.service.js';
import { ATTRIBUTE_TYPE, newObject, TABLE_TYPE, withList } from '../model/object-types.js';
import { newObjectId, newObjectIds } from '../model/store.js';
import type { Context } from '../platform/context.js';
import type { Database } from '../platform/database/database.js';
import { UserError } from '../platform/user-error.js';
import type { ImportChoices } from './import-request.js';

export async function newAttributes(db: Database, found: readonly FileAttribute[]): Promise<AttributeDefinition[]> {
  const ids = await newObjectIds(db, found.length);
  return found.map((attribute, position) =>
    newObject<AttributeDefinition>(ATTRIBUTE_TYPE, { ...attribute, id: ids[position] as number }),
  );
}

/** Makes the table from a file's columns, or gives them to one that has no attributes yet. Gives its id. */
export async function defineTable(
  context: Context,
  models: ModelService,
  empty: TableDefinition | undefined,
  attributes: readonly AttributeDefinition[],
  { tableName, append }: ImportChoices,
): Promise<number> {
  const id = empty?.id ?? (await newObjectId(context.db));
  const range = { defaultDataRange: append ? 'all' : 'latest', rangeAssumed: false } as const;
  const fresh = newObject<TableDefinition>(TABLE_TYPE, { id, name: tableName.trim(), ...range });
  await models.change(context, {
    publish: 'now',
    edit: (model) => {
      const table = empty ? tableWithId(model, id) : fresh;
      if (table.attributes.length > 0)
        throw new UserError(`${table.name} was changed during the import. Import the file again.`);
      const ranged = table.rangeAssumed ? { ...table, ...range } : table;
      return Promise.resolve({ model: withTable(model, withList(ranged, 'attributes', attributes)) });
    },
  });
  return id;
}
