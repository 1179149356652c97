import { isDeepStrictEqual } from 'node:util';
import type { FieldChange } from '../platform/audit/audit-entry.entity.js';
import type { Audited } from '../platform/audit/audit.js';
import type { Actor } from '../platform/context.js';
import { may } from '../platform/permissions.js';
import { nounOf } from '../property-tab/declaration.js';
import { changesBetween } from '../property-tab/document.js';
import { isTable, type Definitions, type RootObject } from './definitions.js';
import { documentOf } from './documents.js';
import type { Located } from './locate.js';
import type { ObjectType } from './object-type.js';
import { childTypesOf, objectsOf, rootsOf, typeOfTable } from './object-types.js';
import { ROOT_TYPES } from './registry.js';

/**
 * One object that differs between two models, as it is afterwards or, for a deletion, as it was. A table differs
 * whenever anything in it does.
 */
export interface Difference extends Located {
  readonly action: 'create' | 'change' | 'delete';
  /** Empty where nothing that a person sees has changed, such as when a neighbour moved. */
  readonly changes: FieldChange[];
}

export function differencesBetween(before: Definitions, after: Definitions): Difference[] {
  return ROOT_TYPES.flatMap((rootType) => {
    const [old, current] = [rootsOf(rootType, before), rootsOf(rootType, after)];
    const ids = [...new Set([...current.keys(), ...old.keys()])].filter(
      (id) => !isDeepStrictEqual(old.get(id), current.get(id)),
    );
    return ids.flatMap((id) =>
      [rootType, ...childTypesOf(rootType)].flatMap((type) => differencesIn(type, id, before, after)),
    );
  });
}

function differencesIn(type: ObjectType, rootId: number, before: Definitions, after: Definitions): Difference[] {
  const [oldRoot, newRoot] = [rootsOf(type, before).get(rootId), rootsOf(type, after).get(rootId)];
  const root = (newRoot ?? oldRoot) as RootObject;
  const left = new Map(objectsOf(type, oldRoot).map((object) => [object.id, object]));
  const differences: Difference[] = [];
  for (const object of objectsOf(type, newRoot)) {
    const old = left.get(object.id);
    left.delete(object.id);
    if (isDeepStrictEqual(old, object)) continue;
    const oldDocument = old && oldRoot ? documentOf(before, { type, root: oldRoot, object: old }) : null;
    const changes = changesBetween(type.declaration, oldDocument, documentOf(after, { type, root, object }), old);
    if (oldRoot) changes.push(...childTypesOf(type).flatMap((childType) => reordering(childType, oldRoot, root)));
    differences.push({ action: old ? 'change' : 'create', type, root, object, changes });
  }
  for (const object of left.values()) differences.push({ action: 'delete', type, root, object, changes: [] });
  return differences;
}

function reordering(type: ObjectType, before: RootObject, after: RootObject): FieldChange[] {
  const names = new Map(objectsOf(type, after).map(({ id, name }) => [id, name]));
  const kept = new Set(objectsOf(type, before).flatMap(({ id }) => (names.has(id) ? [id] : [])));
  const listed = (ids: Iterable<number>): string =>
    [...ids].flatMap((id) => (kept.has(id) ? [names.get(id)] : [])).join(', ');
  const [from, to] = [listed(kept), listed(names.keys())];
  return from === to ? [] : [{ label: `${type.declaration.label} order`, from, to }];
}

export function isVisible({ action, changes }: Difference): boolean {
  return action !== 'change' || changes.length > 0;
}

const DONE = { create: 'Created', change: 'Changed', delete: 'Deleted' };

export function auditEntryOf({ action, type, root, object, changes }: Difference): Audited {
  // A deleted child has no tab left, so its table's tab tells of it.
  const [{ declaration }, subject] =
    action === 'delete' && type.list && isTable(root) ? [typeOfTable(root), root] : [type, object];
  const summary = `${DONE[action]} ${nounOf(type.declaration)} ${object.name}`;
  return {
    kind: 'configuration',
    objectType: declaration.name,
    objectId: subject.id,
    objectName: subject === object && type.list ? `${root.name}, ${nounOf(declaration)} ${object.name}` : subject.name,
    summary,
    changes,
  };
}

/** A rename also rewrites objects that are hidden from whoever makes it. */
export function shownTo(actor: Actor, differences: readonly Difference[]): Difference[] {
  return differences.filter(
    (each) => isVisible(each) && [each.root, each.object].every((part) => may(actor, 'view', part)),
  );
}
