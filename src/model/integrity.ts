import { checkTable } from '../engine/analysis/check-table.js';
import { tableOf, type Problem, type Sequence } from '../engine/model.js';
import { ProblemsError } from '../engine/problem.js';
import { nameClashes } from '../pipe/name-clashes.js';
import { nameKey } from '../platform/names.js';
import { UserError } from '../platform/user-error.js';
import { formatCount } from '../platform/wording.js';
import { isAuditAttribute } from '../table/audit-manual-changes.js';
import { danglingReferences } from './dangling.js';
import type { Definitions, ModelObject, TableDefinition } from './definitions.js';
import { childTypesOf, objectsOf, TABLE_TYPE } from './object-types.js';

/** What no saved model may break, however unfinished: unique names, the lists' limits, and references that lead somewhere. */
export function requireIntegrity(before: Definitions, after: Definitions): void {
  const problems = [
    ...repeatedNames([...after.sequences.values()], [...before.sequences.values()], 'sequence'),
    ...repeatedNames([...after.tables.values()], [...before.tables.values()], 'table'),
  ];
  for (const table of [...after.tables.values()].filter((each) => each !== before.tables.get(each.id))) {
    for (const type of childTypesOf(TABLE_TYPE)) {
      const [objects, noun] = [objectsOf(type, table), type.declaration.name];
      const generated = type.list.key === 'attributes' ? table.attributes.filter(isAuditAttribute).length : 0;
      if (objects.length - generated > type.list.most) {
        throw new UserError(
          `${table.name} would have more than ${formatCount(type.list.most)} ${noun}s, which is the limit.`,
        );
      }
      problems.push(...repeatedNames(objects, objectsOf(type, before.tables.get(table.id)), noun));
    }
  }
  if (problems.length > 0)
    throw new ProblemsError(
      'A name is used twice.',
      problems,
      (id) => after.tables.get(id) ?? { ...(after.sequences.get(id) as Sequence), attributes: [], pipes: [] },
    );
  requireSources(before, after);
  const dangling = danglingReferences(after);
  if (dangling.length > 0) throw new ProblemsError('It is still in use.', dangling, (id) => tableOf(after, id));
  const clashes = nameClashes(after);
  if (clashes.length > 0) throw new ProblemsError('A name is used twice.', clashes, (id) => tableOf(after, id));
}

function repeatedNames(objects: readonly ModelObject[], old: readonly ModelObject[], noun: string): Problem[] {
  // The newcomer to a name is the one at fault, so it goes last.
  const had = new Set(old.map(({ id, name }) => `${id} ${name}`));
  const isNew = ({ id, name }: ModelObject): number => Number(!had.has(`${id} ${name}`));
  const taken = new Set<string>();
  return objects
    .toSorted((a, b) => isNew(a) - isNew(b))
    .filter(({ name }) => taken.size === taken.add(nameKey(name)).size)
    .map((object) => ({
      tableId: 'tableId' in object ? object.tableId : object.id,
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

/** The problems that a change would bring to the tables that it changes and to those that read them. */
export function newProblems(before: Definitions, after: Definitions): Problem[] {
  const differs = (id: number): boolean => before.tables.get(id) !== after.tables.get(id);
  const affected = (table: TableDefinition): boolean =>
    before.sequences !== after.sequences || differs(table.id) || table.pipes.some(({ sourceId }) => differs(sourceId));
  // Messages are not compared: a suggestion in one can change while the mistake stays the same.
  const place = ({ objectId, property, excerpt }: Problem): string => `${objectId} ${property} ${excerpt?.from}`;
  return [...after.tables.values()].filter(affected).flatMap((table) => {
    const old = before.tables.get(table.id);
    const known = new Set((old ? checkTable(before, old).problems : []).map(place));
    return checkTable(after, table).problems.filter((problem) => !known.has(place(problem)));
  });
}
