import { NotFoundError, UserError } from '../platform/user-error.js';
import { nounOf } from '../property-tab/declaration.js';
import { withoutAuditTail } from '../table/audit-manual-changes.js';
import {
  tableWithId,
  withTable,
  type ChildObject,
  type Definitions,
  type ModelObject,
  type RootObject,
  type SystemDefinition,
} from './definitions.js';
import type { ObjectType } from './object-type.js';
import { childTypesOf, objectsOf, rootsOf, typeOfTable, withList } from './object-types.js';
import { ROOT_TYPES } from './registry.js';

/** An object with its type, and the root object that it is or belongs to. */
export interface Located {
  readonly type: ObjectType;
  readonly root: RootObject;
  readonly object: ModelObject;
}

export function allRoots(model: Definitions): Located[] {
  return ROOT_TYPES.flatMap((type) => [...rootsOf(type, model).values()].map((root) => ({ type, root, object: root })));
}

/** A root object, and then its children. */
export function partsOf(rootType: ObjectType, root: RootObject): Located[] {
  return [rootType, ...childTypesOf(rootType)].flatMap((type) =>
    objectsOf(type, root).map((object) => ({ type, root, object })),
  );
}

export function find(model: Definitions, id: number): Located | undefined {
  for (const rootType of ROOT_TYPES) {
    for (const type of [rootType, ...childTypesOf(rootType)]) {
      for (const root of rootsOf(rootType, model).values()) {
        const object = objectsOf(type, root).find((candidate) => candidate.id === id);
        if (object) return { type, root, object };
      }
    }
  }
  return undefined;
}

export function locate(model: Definitions, id: number): Located {
  const found = find(model, id);
  if (!found) throw new NotFoundError('It no longer exists. Someone may have deleted it.');
  return found;
}

/** The model with the object added or replaced. A child goes to the place that its order gives, or last but for the audit attributes. */
export function withObject(model: Definitions, type: ObjectType, object: ModelObject): Definitions {
  const { list } = type;
  if (type.collection === 'system') return { ...model, system: object as SystemDefinition };
  if (!list) {
    return { ...model, [type.collection]: new Map<number, ModelObject>(model[type.collection]).set(object.id, object) };
  }
  const { tableId, order } = object as ChildObject;
  const table = tableWithId(model, tableId);
  const owner = typeOfTable(table);
  if (!childTypesOf(owner).some((each) => each === type))
    throw new UserError(
      `${table.name} is a ${nounOf(owner.declaration)}: no ${nounOf(type.declaration)} can be added to it.`,
    );
  const others: ModelObject[] = table[list.key].filter(({ id }) => id !== object.id);
  const last = list.key === 'attributes' ? withoutAuditTail(others).length : others.length;
  return withTable(model, withList(table, list.key, others.toSpliced(order ? order - 1 : last, 0, object)));
}

export function withoutObject(model: Definitions, { type, root, object }: Located): Definitions {
  if (type.collection === 'system') throw new UserError(`The ${object.name} cannot be deleted.`);
  if (!type.list)
    return {
      ...model,
      [type.collection]: new Map<number, RootObject>([...model[type.collection]].filter(([id]) => id !== root.id)),
    };
  const others = objectsOf(type, root).filter(({ id }) => id !== object.id);
  return withTable(model, withList(tableWithId(model, root.id), type.list.key, others));
}
