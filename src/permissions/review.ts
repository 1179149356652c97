import { isDeepStrictEqual } from 'node:util';
import { idArray } from '../engine/storage/segment.js';
import { isTable, type Definitions, type ModelObject, type TableDefinition } from '../model/definitions.js';
import { allRoots, find, partsOf, type Located } from '../model/locate.js';
import { rootsOf, typeOfTable } from '../model/object-types.js';
import { ROOT_TYPES } from '../model/registry.js';
import { usesIn } from '../model/uses.js';
import type { Actor, Context } from '../platform/context.js';
import type { Database } from '../platform/database/database.js';
import { may, requirePermission, type Permission } from '../platform/permissions.js';
import { sql } from '../platform/sql.js';
import { ForbiddenError, UserError } from '../platform/user-error.js';
import { barredIn, flowsOf, keepsTo, restrictionsOf, restrictionsWith } from './restrictions.js';

/** The lists that have no say in what a table's records are. */
const BESIDE_THE_DATA = { views: null, filters: null, sortOrders: null, actions: null, relationships: null };

/** The fields whose object is run with the right of whoever saved them. */
const LENDING = ['runTableId', 'taskPlanId', 'tasks'];

/**
 * Refuses an edit of the model that the actor may not make. They must be allowed each object that it touches, both as
 * it was and as it would be. What only follows from the edit, such as a rename in a hidden table, is not theirs.
 */
export function requirePermitted({ actor }: Context, before: Definitions, edited: Definitions): void {
  if (!actor.barred || restrictionsOf(before).length + restrictionsOf(edited).length === 0) return;
  const [now, then] = [before, edited].map((model) => ({ ...actor, barred: barredIn(model, actor) })) as [Actor, Actor];
  for (const part of touched(before, edited)) requireAllowed(now, before, part);
  for (const part of touched(edited, before)) {
    requirePermission({ actor: now }, 'change', part.root);
    // Before the change, so that one file cannot both open a table and pipe from it.
    requireUses(now, before, part);
    requireUses(then, edited, part);
    requireOwnTag(now, before, part.object);
    if (![part.root, part.object].every((each) => may(then, 'change', each)))
      throw new ForbiddenError(
        `You could then not change ${part.object.name}. Give it a group that you are in, or ask an administrator.`,
      );
  }
}

/** The objects of `model` that `other` lacks or has otherwise. */
function touched(model: Definitions, other: Definitions): Located[] {
  return ROOT_TYPES.flatMap((type) =>
    [...rootsOf(type, model).values()].flatMap((root) => {
      const twin = rootsOf(type, other).get(root.id);
      if (twin === root) return [];
      const twins = new Map(twin && partsOf(type, twin).map(({ object }) => [object.id, essence(object)]));
      return partsOf(type, root).filter(({ object }) => !isDeepStrictEqual(essence(object), twins.get(object.id)));
    }),
  );
}

function essence(object: ModelObject): object {
  return isTable(object) ? { ...object, ...BESIDE_THE_DATA } : { ...object, order: 0 };
}

function requireAllowed(actor: Actor, model: Definitions, part: Located): void {
  for (const each of [part.root, part.object]) requirePermission({ actor }, 'change', each);
  if (part.object === part.root) requirePermission({ actor }, 'inspect', part.root);
  requireUses(actor, model, part);
}

/** A diagram only shows its tables, so it may hold hidden ones. */
function requireUses(actor: Actor, model: Definitions, { type, root, object }: Located): void {
  const uses = usesIn(isTable(root) ? typeOfTable(root) : type, root).filter(
    ({ user, field }) => user.object === object && !field.kind.without,
  );
  const need = (permission: Permission, id: number): void => {
    if (!may(actor, permission, id)) requirePermission({ actor }, permission, find(model, id)?.object ?? id);
  };
  for (const { id, field } of uses) need(LENDING.includes(field.property) ? 'run' : 'view', id);
  for (const { from, to } of isTable(object) ? flowsOf(object) : []) {
    if (to !== object.id) need('change', to);
    // An In Memory table is computed by its reader, whose messages would then quote its inputs.
    else need(model.tables.get(from)?.storageType === 'inMemory' ? 'inspect' : 'view', from);
  }
}

/** Collectors with one tag read the same files. */
function requireOwnTag(actor: Actor, model: Definitions, object: ModelObject): void {
  const tagOf = (each: ModelObject): string | undefined => (each as { tag?: string | null }).tag?.toLowerCase();
  const tag = isTable(object) && tagOf(object);
  if (!tag) return;
  const holder = allRoots(model).find(({ root }) => isTable(root) && tagOf(root) === tag && !may(actor, 'view', root));
  if (holder)
    throw new ForbiddenError(`That tag belongs to ${holder.root.name}, which you may not view. Choose another.`);
}

/** A table that stops reading a restricted input still holds the records that were made from it. */
export async function requireNoSilentOpening(db: Database, before: Definitions, after: Definitions): Promise<void> {
  const isRewired = (old: TableDefinition): boolean => {
    const table = after.tables.get(old.id);
    return table !== old && !isDeepStrictEqual(flowsOf(old), table ? flowsOf(table) : []);
  };
  if (restrictionsOf(before).length === 0 || ![...before.tables.values()].some(isRewired)) return;
  const current = restrictionsOf(after);
  const withDeleted = { ...after, tables: new Map([...before.tables, ...after.tables]) };
  for (const { bar, objectIds, groupIds, setBy } of restrictionsWith(withDeleted, [before, after])) {
    const opened = [...objectIds].filter(
      (id) => bar === 'view' && after.tables.has(id) && !keepsTo(current, id, groupIds),
    );
    if (opened.length === 0) continue;
    const [holder] = await db.rows<{ id: number }>(
      sql`select table_id as id from millrace.recordset where table_id = any (${idArray(opened)}) limit 1`,
    );
    if (holder)
      throw new UserError(
        `${after.tables.get(holder.id)?.name} holds records that ${setBy.object.name} restricts, and this would open them to others. ` +
          'First give it the same groups under Access Permissions, or untick Follows Inputs.',
      );
  }
}
