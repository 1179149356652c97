import type { Problem } from '../engine/model.js';
import { fieldValues, nounOf } from '../property-tab/declaration.js';
import type { Definitions } from './definitions.js';
import { allRoots, find, locate, withObject } from './locate.js';
import { allUses, idsIn, type Use } from './uses.js';

function danglingUses(model: Definitions): Use[] {
  const present = new Set(allRoots(model).flatMap(({ root }) => idsIn(root)));
  return allUses(model).filter(({ id }) => !present.has(id));
}

/** The fields that hold the id of something that `before` had, and `after` lacks. */
export function danglingReferences(before: Definitions, after: Definitions): Problem[] {
  const problems = danglingUses(after).map(({ user, field, id }) => {
    const gone = find(before, id);
    const what = gone ? `the ${nounOf(gone.type.declaration)} ${gone.object.name}` : 'something';
    const message = `${field.label} names ${what}, which would ${find(after, id) ? 'not be stored' : 'be gone'}.`;
    return { tableId: user.root.id, objectId: user.object.id, property: field.property, message };
  });
  return [...new Map(problems.map((problem) => [JSON.stringify(problem), problem])).values()];
}

/** A field that merely shows other objects, as a diagram's does, lets go of those that are deleted. */
export function withoutGone(edited: Definitions): Definitions {
  let model = edited;
  for (const { user, field, id } of danglingUses(edited).filter((use) => use.field.kind.without !== undefined)) {
    const { type, object } = locate(model, user.object.id);
    const value = field.kind.without?.(fieldValues(type.declaration, object)[field.property], id);
    model = withObject(model, type, { ...object, [field.property]: value });
  }
  return model;
}
