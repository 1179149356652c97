import { checkTable } from '../engine/analysis/check-table.js';
import { tableOf, type Problem } from '../engine/model.js';
import { ProblemsError } from '../engine/problem.js';
import { nameKey } from '../platform/names.js';
import { UserError } from '../platform/user-error.js';
import { formatCount } from '../platform/wording.js';
import type { Definitions, ModelObject, TableDefinition } from './definitions.js';
import { OBJECT_TYPES, objectsOf } from './object-types.js';

/** What no saved model may break, however unfinished: unique names, the lists' limits, and pipes that have a source. */
export function requireIntegrity(before: Definitions, after: Definitions): void {
  const tables = [...after.values()];
  const changed = tables.filter((table) => table !== before.get(table.id));
  const unchanged = tables.filter((table) => table === before.get(table.id));
  const problems = repeatedNames([...unchanged, ...changed], 'table');
  for (const table of changed) {
    for (const type of OBJECT_TYPES) {
      const [objects, noun] = [objectsOf(type, table), type.declaration.name];
      if (type.list && objects.length > type.list.most) {
        throw new UserError(
          `${table.name} would have more than ${formatCount(type.list.most)} ${noun}s, which is the limit.`,
        );
      }
      // The newcomer to a name is the one at fault, so it goes last.
      const had = new Set(objectsOf(type, before.get(table.id)).map(({ id, name }) => `${id} ${name}`));
      const isNew = ({ id, name }: ModelObject): number => Number(!had.has(`${id} ${name}`));
      problems.push(
        ...repeatedNames(
          objects.toSorted((a, b) => isNew(a) - isNew(b)),
          noun,
        ),
      );
    }
  }
  if (problems.length > 0) throw new ProblemsError('A name is used twice.', problems, (id) => tableOf(after, id));
  requireSources(before, after);
}

function repeatedNames(objects: readonly ModelObject[], noun: string): Problem[] {
  const taken = new Set<string>();
  return objects
    .filter(({ name }) => taken.size === taken.add(nameKey(name)).size)
    .map((object) => ({
      tableId: 'tableId' in object ? object.tableId : object.id,
      objectId: object.id,
      property: 'name',
      message: `Another ${noun} is already named "${object.name}".`,
    }));
}

function requireSources(before: Definitions, after: Definitions): void {
  for (const deleted of [...before.values()].filter(({ id }) => !after.has(id))) {
    const users = [...after.values()].flatMap((table) =>
      table.pipes.filter(({ sourceId }) => sourceId === deleted.id).map(({ name }) => `${table.name}, pipe ${name}`),
    );
    if (users.length > 0) throw new UserError(`${deleted.name} cannot be deleted while these pipes read it:`, users);
  }
}

/** The problems that a change would bring to the tables that it changes and to those that read them. */
export function newProblems(before: Definitions, after: Definitions): Problem[] {
  const differs = (id: number): boolean => before.get(id) !== after.get(id);
  const affected = (table: TableDefinition): boolean =>
    differs(table.id) || table.pipes.some(({ sourceId }) => differs(sourceId));
  // Messages are not compared: a suggestion in one can change while the mistake stays the same.
  const place = ({ objectId, property, excerpt }: Problem): string => `${objectId} ${property} ${excerpt?.from}`;
  return [...after.values()].filter(affected).flatMap((table) => {
    const old = before.get(table.id);
    const known = new Set((old ? checkTable(before, old).problems : []).map(place));
    return checkTable(after, table).problems.filter((problem) => !known.has(place(problem)));
  });
}
