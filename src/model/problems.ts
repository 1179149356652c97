import { checkTable } from '../engine/analysis/check-table.js';
import type { Problem } from '../engine/model.js';
import { ProblemsError } from '../engine/problem.js';
import { nounOf } from '../property-tab/declaration.js';
import { isTable, type Definitions, type RootObject } from './definitions.js';
import { allRoots, find, partsOf } from './locate.js';
import type { ObjectType } from './object-type.js';
import { rootsOf } from './object-types.js';
import { usesIn } from './uses.js';

/** Everything wrong with a root object and its children. Each problem's `tableId` is the root's id. */
export function problemsIn(model: Definitions, type: ObjectType, root: RootObject): Problem[] {
  const declared = partsOf(type, root).flatMap((part) =>
    (part.type.problems?.(model, part.object) ?? []).map((problem) => ({
      ...problem,
      tableId: root.id,
      objectId: part.object.id,
    })),
  );
  return [...(isTable(root) ? checkTable(model, root).problems : []), ...declared];
}

/** Whether a root object, or one that it refers to, differs between two models. An expression can name any sequence. */
export function isTouched(before: Definitions, after: Definitions, type: ObjectType, root: RootObject): boolean {
  if (before.sequences !== after.sequences || rootsOf(type, before).get(root.id) !== root) return true;
  const changed = changedRoots(before, after);
  return usesIn(type, root).some(({ id }) => changed.has(id));
}

const compared = new WeakMap<Definitions, WeakMap<Definitions, ReadonlySet<number>>>();

/** The ids of the root objects that differ, and of their children. */
function changedRoots(before: Definitions, after: Definitions): ReadonlySet<number> {
  const since = compared.get(after) ?? new WeakMap<Definitions, ReadonlySet<number>>();
  const ids =
    since.get(before) ??
    new Set(
      allRoots(before)
        .filter(({ type, root }) => rootsOf(type, after).get(root.id) !== root)
        .flatMap(({ type, root }) => partsOf(type, root).map(({ object }) => object.id)),
    );
  compared.set(after, since.set(before, ids));
  return ids;
}

/** The problems that a change would bring to the objects that it changes and to those that use them. */
export function newProblems(before: Definitions, after: Definitions): Problem[] {
  // Messages are not compared: a suggestion in one can change while the mistake stays the same.
  const place = ({ objectId, property, excerpt }: Problem): string => `${objectId} ${property} ${excerpt?.from}`;
  return allRoots(after)
    .filter(({ type, root }) => isTouched(before, after, type, root))
    .flatMap(({ type, root }) => {
      const old = rootsOf(type, before).get(root.id);
      const had = new Set((old ? problemsIn(before, type, old) : []).map(place));
      return problemsIn(after, type, root).filter((problem) => !had.has(place(problem)));
    });
}

/** A refusal that names each problem's place, in whatever type of object it stands. */
export function refusal(message: string, problems: readonly Problem[], model: Definitions): ProblemsError {
  return new ProblemsError(message, problems, (_rootId, { objectId, tableId }) => {
    const found = find(model, objectId) ?? find(model, tableId);
    const own = found?.type.list ? `${nounOf(found.type.declaration)} ${found.object.name}` : undefined;
    return { name: [found?.root.name, own].filter(Boolean).join(', '), attributes: [], pipes: [] };
  });
}
