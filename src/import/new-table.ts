import type { FileAttribute } from '../formats/table-reader.js';
import { tableWithId, withTable, type AttributeDefinition, type TableDefinition } from '../model/definitions.js';
import type { ModelService } from '../model/model.service.js';
import { newObject, withList } from '../model/object-types.js';
import { ATTRIBUTE_TYPE, TABLE_TYPE } from '../table/table.type.js';
import { newObjectId, newObjectIds } from '../model/store.js';
import type { Context } from '../platform/context.js';
import type { Database } from '../platform/database/database.js';
import { sql } from '../platform/sql.js';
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
  choices: ImportChoices,
): Promise<number> {
  const id = empty?.id ?? (await newObjectId(context.db));
  const fresh = withChosenRange(
    newObject<TableDefinition>(TABLE_TYPE, { id, name: choices.tableName.trim() }),
    choices,
  );
  await models.change(context, {
    publish: 'now',
    edit: (model) => {
      const table = empty ? tableWithId(model, id) : fresh;
      if (table.attributes.length > 0)
        throw new UserError(`${table.name} was changed during the import. Import the file again.`);
      const ranged = table.rangeAssumed ? withChosenRange(table, choices) : table;
      return Promise.resolve({ model: withTable(model, withList(ranged, 'attributes', attributes)) });
    },
  });
  return id;
}

/** A table that was made in the portal is taken to be for typing into, unless a file brings its first records. */
export async function awaitsRange({ db, actor }: Context, table: TableDefinition): Promise<boolean> {
  if (!table.rangeAssumed || !actor.privileges.includes('design')) return false;
  const [recordset] = await db.rows(
    sql`select from millrace.recordset where table_id = ${table.id} and status = 'complete' limit 1`,
  );
  return !recordset;
}

export function withChosenRange(table: TableDefinition, { append }: ImportChoices): TableDefinition {
  return { ...table, defaultDataRange: append ? 'all' : 'latest', rangeAssumed: false };
}

export async function settleRange(
  context: Context,
  models: ModelService,
  { id }: TableDefinition,
  choices: ImportChoices,
): Promise<void> {
  await models.change(context, {
    publish: 'now',
    edit: (model) => Promise.resolve({ model: withTable(model, withChosenRange(tableWithId(model, id), choices)) }),
  });
}
