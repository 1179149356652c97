import { byName, tablesByName, type Definitions, type TableDefinition } from '../../model/definitions.js';
import type { Located } from '../../model/locate.js';
import type { ObjectType } from '../../model/object-type.js';
import { objectsOf, rootsOf } from '../../model/object-types.js';
import type { Actor } from '../../platform/context.js';
import { findNamed, nameKey, suggestion } from '../../platform/names.js';
import { may, requirePermission, viewable } from '../../platform/permissions.js';
import { NotFoundError } from '../../platform/user-error.js';
import { nounOf } from '../../property-tab/declaration.js';

/** The objects of a root type, or those of a child type in one table. */
export interface Collection {
  readonly actor: Actor;
  readonly type: ObjectType;
  readonly tableName?: string;
}

/** A misspelt name is never put right to that of a hidden table. */
export function viewableTable(model: Definitions, actor: Actor, name: string): TableDefinition {
  const tables = tablesByName(model);
  const table = findNamed(tables, name.trim());
  if (table) {
    requirePermission({ actor }, 'view', table);
    return table;
  }
  const names = viewable(actor, tables).map((each) => each.name);
  throw new NotFoundError(`There is no table "${name}".${suggestion(name, names)}`);
}

/** Those that the actor may view. */
export function objectsIn(model: Definitions, collection: Collection): Located[] {
  return allIn(model, collection).filter(({ object }) => may(collection.actor, 'view', object));
}

function allIn(model: Definitions, { actor, type, tableName = '' }: Collection): Located[] {
  if (!type.list) return byName(rootsOf(type, model)).map((root) => ({ type, root, object: root }));
  const root = viewableTable(model, actor, tableName);
  return objectsOf(type, root).map((object) => ({ type, root, object }));
}

export function findObject(model: Definitions, collection: Collection, name: string): Located | undefined {
  const found = allIn(model, collection).find(({ object }) => nameKey(object.name) === nameKey(name.trim()));
  if (found) requirePermission(collection, 'view', found.object);
  return found;
}

export function objectNamed(model: Definitions, collection: Collection, name: string): Located {
  const found = findObject(model, collection, name);
  if (found) return found;
  const names = objectsIn(model, collection).map(({ object }) => object.name);
  throw new NotFoundError(`There is no ${nounOf(collection.type.declaration)} "${name}".${suggestion(name, names)}`);
}
