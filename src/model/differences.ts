import { isDeepStrictEqual } from 'node:util';
import type { Audited } from '../platform/audit/audit.js';
import type { FieldChange } from '../platform/audit/audit-entry.entity.js';
import { changesBetween } from '../property-tab/document.js';
import type { Definitions, ModelObject, TableDefinition } from './definitions.js';
import { documentOf, OBJECT_TYPES, objectsOf, TABLE_TYPE, type ObjectType } from './object-types.js';

/** One object that differs between two models. A table differs whenever anything in it does. */
export interface Difference {
  readonly action: 'create' | 'change' | 'delete';
  readonly type: ObjectType;
  /** As they are afterwards; for a deletion, as they were. */
  readonly table: TableDefinition;
  readonly object: ModelObject;
  /** Empty where nothing that a person sees has changed, such as when a neighbour moved. */
  readonly changes: FieldChange[];
}

export function differencesBetween(before: Definitions, after: Definitions): Difference[] {
  const ids = [...new Set([...after.keys(), ...before.keys()])].filter(
    (id) => !isDeepStrictEqual(before.get(id), after.get(id)),
  );
  return ids.flatMap((id) => OBJECT_TYPES.flatMap((type) => differencesIn(type, id, before, after)));
}

function differencesIn(type: ObjectType, tableId: number, before: Definitions, after: Definitions): Difference[] {
  const [oldTable, newTable] = [before.get(tableId), after.get(tableId)];
  const table = (newTable ?? oldTable) as TableDefinition;
  const left = new Map(objectsOf(type, oldTable).map((object) => [object.id, object]));
  const differences: Difference[] = [];
  for (const object of objectsOf(type, newTable)) {
    const old = left.get(object.id);
    left.delete(object.id);
    if (isDeepStrictEqual(old, object)) continue;
    const oldDocument = old && oldTable ? documentOf(before, type, oldTable, old) : null;
    const changes = changesBetween(type.declaration, oldDocument, documentOf(after, type, table, object));
    if (type === TABLE_TYPE && oldTable) changes.push(...reorderings(oldTable, table));
    differences.push({ action: old ? 'change' : 'create', type, table, object, changes });
  }
  for (const object of left.values()) differences.push({ action: 'delete', type, table, object, changes: [] });
  return differences;
}

function reorderings(before: TableDefinition, after: TableDefinition): FieldChange[] {
  return OBJECT_TYPES.filter(({ list }) => list).flatMap((type) => {
    const names = new Map(objectsOf(type, after).map(({ id, name }) => [id, name]));
    const kept = objectsOf(type, before)
      .map(({ id }) => id)
      .filter((id) => names.has(id));
    const from = kept.map((id) => names.get(id)).join(', ');
    const to = [...names]
      .filter(([id]) => kept.includes(id))
      .map(([, name]) => name)
      .join(', ');
    return from === to ? [] : [{ label: `${type.declaration.label} order`, from, to }];
  });
}

export function isVisible({ action, changes }: Difference): boolean {
  return action !== 'change' || changes.length > 0;
}

const DONE = { create: 'Created', change: 'Changed', delete: 'Deleted' };

export function auditEntryOf({ action, type, table, object, changes }: Difference): Audited {
  // A deleted child has no tab left, so its table's tab tells of it.
  const [subjectType, subject] = action === 'delete' ? [TABLE_TYPE, table] : [type, object];
  const summary = `${DONE[action]} ${type.declaration.name} ${object.name}`;
  return {
    kind: 'configuration',
    objectType: subjectType.declaration.name,
    objectId: subject.id,
    objectName: subject.name,
    summary,
    changes,
  };
}
