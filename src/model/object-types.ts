import {
  isTable,
  type Definitions,
  type ListKey,
  type ModelObject,
  type RootObject,
  type TableDefinition,
} from './definitions.js';
import { defaultsOf, type ChildType, type ObjectType } from './object-type.js';
import { CHILD_TYPES, ROOT_TYPES } from './registry.js';

export function isKindOfTable({ collection, list }: ObjectType): boolean {
  return collection === 'tables' && !list;
}

export function typeOfTable({ kind }: TableDefinition): ObjectType {
  return ROOT_TYPES.find(({ declaration }) => declaration.name === kind) as ObjectType;
}

export function childTypesOf(type: ObjectType): ChildType[] {
  return isKindOfTable(type) ? CHILD_TYPES.filter(({ list }) => type.holds?.(list.key) ?? true) : [];
}

/** The kinds of table share a collection, since the engine reads them all alike. */
const parted = new WeakMap<object, Map<ObjectType, ReadonlyMap<number, RootObject>>>();

/** The objects of a root type, or the tables that may hold a child type. */
export function rootsOf(type: ObjectType, model: Definitions): ReadonlyMap<number, RootObject> {
  if (type.collection === 'system') return new Map([[model.system.id, model.system]]);
  if (!isKindOfTable(type)) return model[type.collection];
  const parts = parted.get(model.tables) ?? new Map<ObjectType, ReadonlyMap<number, RootObject>>();
  const part = parts.get(type) ?? new Map([...model.tables].filter(([, { kind }]) => kind === type.declaration.name));
  parted.set(model.tables, parts.set(type, part));
  return part;
}

/** The objects of this type in one of its `rootsOf`. */
export function objectsOf({ list }: ObjectType, root: RootObject | undefined): readonly ModelObject[] {
  if (!root) return [];
  return list && isTable(root) ? root[list.key] : [root];
}

/** An object with every field at its default, and then `values`. The declaration vouches for their types. */
export function newObject<Made extends ModelObject>(type: ObjectType, values: Partial<Made> & { id: number }): Made {
  const own = { ...type.blank, ...defaultsOf(type.declaration), ...type.fixed?.(values.id), ...values };
  return { ...(!type.list && { revision: 0 }), ...(isKindOfTable(type) && emptyTable(type)), ...own } as Made;
}

export function emptyTable({ declaration }: ObjectType): object {
  return { kind: declaration.name, ...Object.fromEntries(CHILD_TYPES.map(({ list }) => [list.key, []])) };
}

/** The table with this list in the given order, numbered from 1. */
export function withList(table: TableDefinition, key: ListKey, children: readonly ModelObject[]): TableDefinition {
  return { ...table, [key]: children.map((child, position) => ({ ...child, tableId: table.id, order: position + 1 })) };
}
