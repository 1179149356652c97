import type { Problem } from '../engine/model.js';
import { nameClashes } from '../pipe/name-clashes.js';
import { nameKey } from '../platform/names.js';
import { UserError } from '../platform/user-error.js';
import { formatCount } from '../platform/wording.js';
import { nounOf } from '../property-tab/declaration.js';
import { isAuditAttribute } from '../table/audit-manual-changes.js';
import { danglingReferences } from './dangling.js';
import type { Definitions, ModelObject } from './definitions.js';
import { childTypesOf, objectsOf, typeOfTable } from './object-types.js';
import { refusal } from './problems.js';
import { FILE_TYPES } from './registry.js';

/** What no saved model may break, however unfinished: unique names, the lists' limits, and references that lead somewhere. */
export function requireIntegrity(before: Definitions, after: Definitions): void {
  const problems = FILE_TYPES.flatMap(({ collection, extension, declaration }) =>
    extension || collection === 'system' || before[collection] === after[collection]
      ? []
      : repeatedNames([...after[collection].values()], [...before[collection].values()], nounOf(declaration)),
  );
  for (const table of [...after.tables.values()].filter((each) => each !== before.tables.get(each.id))) {
    for (const type of childTypesOf(typeOfTable(table))) {
      const [objects, noun] = [objectsOf(type, table), nounOf(type.declaration)];
      const generated = type.list.key === 'attributes' ? table.attributes.filter(isAuditAttribute).length : 0;
      if (objects.length - generated > type.list.most) {
        throw new UserError(
          `${table.name} would have more than ${formatCount(type.list.most)} ${noun}s, which is the limit.`,
        );
      }
      problems.push(...repeatedNames(objects, objectsOf(type, before.tables.get(table.id)), noun, table.id));
    }
  }
  if (problems.length > 0) throw refusal('A name is used twice.', problems, after);
  requireSources(before, after);
  const dangling = danglingReferences(before, after);
  if (dangling.length > 0) throw refusal('It is still in use.', dangling, after);
  const clashes = nameClashes(after);
  if (clashes.length > 0) throw refusal('A name is used twice.', clashes, after);
}

function repeatedNames(
  objects: readonly ModelObject[],
  old: readonly ModelObject[],
  noun: string,
  tableId?: number,
): Problem[] {
  // The newcomer to a name is the one at fault, so it goes last.
  const had = new Set(old.map(({ id, name }) => `${id} ${name}`));
  const isNew = ({ id, name }: ModelObject): number => Number(!had.has(`${id} ${name}`));
  const taken = new Set<string>();
  return objects
    .toSorted((a, b) => isNew(a) - isNew(b))
    .filter(({ name }) => taken.size === taken.add(nameKey(name)).size)
    .map((object) => ({
      tableId: tableId ?? object.id,
      objectId: object.id,
      property: 'name',
      message: `Another ${noun} is already named "${object.name}".`,
    }));
}

function requireSources(before: Definitions, after: Definitions): void {
  for (const deleted of [...before.tables.values()].filter(({ id }) => !after.tables.has(id))) {
    const users = [...after.tables.values()].flatMap((table) =>
      table.pipes.filter(({ sourceId }) => sourceId === deleted.id).map(({ name }) => `${table.name}, pipe ${name}`),
    );
    if (users.length > 0) throw new UserError(`${deleted.name} cannot be deleted while these pipes read it:`, users);
  }
}
