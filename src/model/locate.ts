import { NotFoundError, UserError } from '../platform/user-error.js';
import { withoutAuditTail } from '../table/audit-manual-changes.js';
import {
  tableWithId,
  withTable,
  type Definitions,
  type ModelObject,
  type RootObject,
  type SystemDefinition,
} from './definitions.js';
import { OBJECT_TYPES, objectsOf, rootsOf, withList, type ObjectType } from './object-types.js';

/** An object with its type, and the root object that it is or belongs to. */
export interface Located {
  readonly type: ObjectType;
  readonly root: RootObject;
  readonly object: ModelObject;
}

export function locate(model: Definitions, id: number): Located {
  for (const type of OBJECT_TYPES) {
    for (const root of rootsOf(type, model).values()) {
      const object = objectsOf(type, root).find((candidate) => candidate.id === id);
      if (object) return { type, root, object };
    }
  }
  throw new NotFoundError('It no longer exists. Someone may have deleted it.');
}

/** The model with the object added or replaced. A child goes to the place that its order gives, or last but for the audit attributes. */
export function withObject(model: Definitions, type: ObjectType, object: ModelObject): Definitions {
  const { list } = type;
  if (type.collection === 'system') return { ...model, system: object as SystemDefinition };
  if (!list || !('tableId' in object)) {
    return { ...model, [type.collection]: new Map<number, ModelObject>(model[type.collection]).set(object.id, object) };
  }
  const table = tableWithId(model, object.tableId);
  if (table.holdsFiles)
    throw new UserError(`${table.name} is a file table: its attributes are fixed, and it has no inputs.`);
  const others: ModelObject[] = table[list.key].filter(({ id }) => id !== object.id);
  const last = list.key === 'attributes' ? withoutAuditTail(others).length : others.length;
  return withTable(
    model,
    withList(table, list.key, others.toSpliced(object.order ? object.order - 1 : last, 0, object)),
  );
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
