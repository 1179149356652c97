import { isDeepStrictEqual } from 'node:util';
import { checkTable } from '../engine/analysis/check-table.js';
import { recordScope } from '../engine/analysis/scope.js';
import { mapConditions, type Filter } from '../engine/filter/filter.js';
import { placeOf } from '../engine/problem.js';
import { checkExpression, renameInExpression } from '../expression/index.js';
import type { Scope, ScopeAttribute } from '../expression/scope.js';
import { UserError } from '../platform/user-error.js';
import { quoted } from '../platform/wording.js';
import type { Definitions, TableDefinition } from './definitions.js';

type Rename = Parameters<typeof renameInExpression>[2];

/**
 * Rewrites the expressions that name a renamed attribute, pipe or sequence. It leaves alone those that the same change
 * wrote, and the tables in `verbatim`: both already use the new names.
 */
export function followRenames(before: Definitions, after: Definitions, verbatim: ReadonlySet<number>): Definitions {
  const renamesIn = new Map(
    [...after.tables.values()].map((table) => [table.id, renamesBetween(before.tables.get(table.id), table)]),
  );
  const ofSequences = [...after.sequences.values()]
    .filter(({ id, name }) => (before.sequences.get(id)?.name ?? name) !== name)
    .map(({ id, name }) => ({ sequenceId: id, name }));
  const rewrite = (table: TableDefinition): TableDefinition => {
    const old = before.tables.get(table.id);
    if (!old || verbatim.has(table.id)) return table;
    const read = new Set([table.id, ...old.pipes.map(({ sourceId }) => sourceId)]);
    const renames = [...ofSequences, ...[...read].flatMap((id) => renamesIn.get(id) ?? [])];
    if (renames.length === 0) return table;
    const scope = checkTable(before, old).scopes.get(old) ?? recordScope(before, old, old.attributes.length);
    const existing = new Set<string>();
    mapExpressions(old, (text, ownerId) => (existing.add(`${ownerId} ${text}`), text));
    return mapExpressions(table, (text, ownerId) =>
      existing.has(`${ownerId} ${text}`)
        ? renameAll(text, scope, renames, placeOf(table, { objectId: ownerId }))
        : text,
    );
  };
  return { ...after, tables: new Map([...after.tables].map(([id, table]) => [id, rewrite(table)])) };
}

function renamesBetween(before: TableDefinition | undefined, after: TableDefinition): Rename[] {
  if (!before || before === after) return [];
  const oldNames = new Map([...before.attributes, ...before.pipes].map(({ id, name }) => [id, name]));
  const renamed = ({ id, name }: { id: number; name: string }): boolean => (oldNames.get(id) ?? name) !== name;
  return [
    ...after.attributes.filter(renamed).map(({ id, name }) => ({ attributeId: id, name })),
    ...after.pipes.filter(renamed).map(({ id, name }) => ({ pipeId: id, name })),
  ];
}

/** Each goes by way of a name of its own, so that two can swap names. */
function renameAll(text: string, scope: Scope, renames: readonly Rename[], place: string): string {
  const interim = renames.map((rename, position) => ({ ...rename, name: `beingRenamed${position}` }));
  let [rewritten, current] = [text, scope];
  for (const rename of [...interim, ...renames]) {
    rewritten = renameInExpression(rewritten, current, rename);
    current = renamedScope(current, rename);
  }
  // `_this.x` spans every pull pipe that has an x, so a rename could take a pipe out of a total, or bring one in.
  const [was, is] = [checkExpression(text, scope, { as: 'any' }), checkExpression(rewritten, current, { as: 'any' })];
  if (was.expression && !isDeepStrictEqual(was.expression.pipeIds, is.expression?.pipeIds)) {
    throw new UserError(
      `The rename would change what ${place} reads: ${quoted(text)} finds its attribute by name on several pipes. Name the pipes in it first.`,
    );
  }
  return rewritten;
}

function renamedScope(scope: Scope, rename: Rename): Scope {
  const id = 'pipeId' in rename ? rename.pipeId : 'attributeId' in rename ? rename.attributeId : rename.sequenceId;
  const named = <T extends Pick<ScopeAttribute, 'id' | 'name'>>(item: T): T =>
    item.id === id ? { ...item, name: rename.name } : item;
  return {
    ...scope,
    sequences: scope.sequences?.map(named),
    pipes: scope.pipes.map((pipe) => ({ ...named(pipe), attributes: pipe.attributes.map(named) })),
    out: scope.out && { earlier: scope.out.earlier.map(named), later: [] },
    previous: scope.previous && {
      _cache: scope.previous._cache?.map(named),
      _cacheRecord: scope.previous._cacheRecord?.map(named),
    },
  };
}

function mapExpressions(table: TableDefinition, change: (text: string, ownerId: number) => string): TableDefinition {
  const optional = (text: string | null, ownerId: number): string | null => text && change(text, ownerId);
  const inFilter = (filter: Filter | null, ownerId: number): Filter | null =>
    filter && mapConditions(filter, (each) => ({ ...each, expression: optional(each.expression, ownerId) }));
  return {
    ...table,
    inputMultiplier: optional(table.inputMultiplier, table.id),
    outputMultiplier: optional(table.outputMultiplier, table.id),
    outputFilter: optional(table.outputFilter, table.id),
    retireWhen: optional(table.retireWhen, table.id),
    deleteFilter: inFilter(table.deleteFilter, table.id),
    attributes: table.attributes.map((attribute) => ({
      ...attribute,
      expression: optional(attribute.expression, attribute.id),
      defaultExpression: optional(attribute.defaultExpression, attribute.id),
      validationExpression: optional(attribute.validationExpression, attribute.id),
    })),
    pipes: table.pipes.map((pipe) => ({
      ...pipe,
      index: pipe.index.map((key) => ({ ...key, expression: change(key.expression, pipe.id) })),
      filter: inFilter(pipe.filter, pipe.id),
      extractionFilter: optional(pipe.extractionFilter, pipe.id),
    })),
  };
}
