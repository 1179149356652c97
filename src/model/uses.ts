import { readableAttributes } from '../engine/model.js';
import { fieldsOf, fieldValues, type Field } from '../property-tab/declaration.js';
import { isTable, type Definitions, type RootObject } from './definitions.js';
import { allRoots, partsOf, type Located } from './locate.js';
import type { ObjectType } from './object-type.js';
import { CHILD_TYPES } from './registry.js';

/** A field that holds another object's id. */
export interface Use {
  readonly user: Located;
  readonly field: Field;
  readonly id: number;
}

/** A change to the model shares the objects that it leaves alone, so only the changed ones are gone through again. */
const known = new WeakMap<RootObject, readonly Use[]>();

/** What a root object and its children refer to. */
export function usesIn(type: ObjectType, root: RootObject): readonly Use[] {
  const uses =
    known.get(root) ??
    partsOf(type, root).flatMap((user) => {
      const values = fieldValues(user.type.declaration, user.object);
      return fieldsOf(user.type.declaration).flatMap((field) => {
        const value = values[field.property] ?? null;
        return ((value !== null && field.kind.ids?.(value)) || []).map((id) => ({ user, field, id }));
      });
    });
  known.set(root, uses);
  return uses;
}

export function allUses(model: Definitions): Use[] {
  return allRoots(model).flatMap(({ type, root }) => usesIn(type, root));
}

/** The ids by which a root object and its parts can be referred to. A Local attribute cannot. */
export function idsIn(root: RootObject): number[] {
  if (!isTable(root)) return [root.id];
  const lists = CHILD_TYPES.map(({ list: { key } }) => (key === 'attributes' ? readableAttributes(root) : root[key]));
  return [root.id, ...lists.flatMap((list) => list.map(({ id }) => id))];
}
