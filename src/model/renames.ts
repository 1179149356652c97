import { isDeepStrictEqual } from 'node:util';
import { checkExpression, renameInExpression } from '../expression/index.js';
import type { Scope } from '../expression/scope.js';
import { UserError } from '../platform/user-error.js';
import { quoted } from '../platform/wording.js';
import { nounOf } from '../property-tab/declaration.js';
import type { Definitions } from './definitions.js';
import { expressionsIn, mapExpressions, scopeOf } from './expressions.js';
import { allRoots, partsOf, withObject, type Located } from './locate.js';
import { rootsOf } from './object-types.js';
import { usesIn } from './uses.js';

type Rename = Parameters<typeof renameInExpression>[2];

/** Nothing for an object that expressions never name. */
export function renameOf({ type, object: { id } }: Located, name: string): Rename | undefined {
  const renames = { attribute: { attributeId: id }, pipe: { pipeId: id }, sequence: { sequenceId: id } };
  const rename = renames[type.declaration.name as keyof typeof renames] as (typeof renames)['pipe'] | undefined;
  return rename && { ...rename, name };
}

/**
 * Rewrites the expressions that name a renamed attribute, pipe or sequence. It leaves alone those that the same change
 * wrote, and the objects in `verbatim`: both already use the new names.
 */
export function followRenames(before: Definitions, edited: Definitions, verbatim: ReadonlySet<number>): Definitions {
  const after = withOwnRenames(before, edited, verbatim);
  const renamesIn = new Map(allRoots(after).map((located) => [located.root.id, renamesSince(before, located)]));
  if ([...renamesIn.values()].every((renames) => renames.length === 0)) return after;
  let model = after;
  for (const { type, root } of allRoots(after)) {
    const old = rootsOf(type, before).get(root.id);
    if (!old || verbatim.has(root.id)) continue;
    const read = new Set([root.id, ...usesIn(type, old).map(({ id }) => id), ...after.sequences.keys()]);
    const renames = [...read].flatMap((id) => renamesIn.get(id) ?? []);
    if (renames.length === 0) continue;
    const oldParts = new Map(partsOf(type, old).map((part) => [part.object.id, part]));
    for (const part of partsOf(type, root)) {
      const object = rewritten(before, oldParts.get(part.object.id), part, renames);
      if (!isDeepStrictEqual(object, part.object)) model = withObject(model, part.type, object);
    }
  }
  return model;
}

function withOwnRenames(before: Definitions, after: Definitions, verbatim: ReadonlySet<number>): Definitions {
  let model = after;
  for (const { type, root } of allRoots(after)) {
    const old = rootsOf(type, before).get(root.id);
    if (!old || old === root || verbatim.has(root.id)) continue;
    const oldParts = new Map(partsOf(type, old).map(({ object }) => [object.id, object]));
    for (const part of partsOf(type, root)) {
      const was = oldParts.get(part.object.id);
      if (!was || was === part.object || !part.type.followOwnRenames) continue;
      const object = mapExpressions(part, ({ text }) => part.type.followOwnRenames?.(was, part.object, text) ?? text);
      if (!isDeepStrictEqual(object, part.object)) model = withObject(model, part.type, object);
    }
  }
  return model;
}

function renamesSince(before: Definitions, { type, root }: Located): Rename[] {
  const old = rootsOf(type, before).get(root.id);
  if (!old || old === root) return [];
  const oldNames = new Map(partsOf(type, old).map(({ object }) => [object.id, object.name]));
  return partsOf(type, root).flatMap((part) => {
    const { id, name } = part.object;
    return ((oldNames.get(id) ?? name) !== name && renameOf(part, name)) || [];
  });
}

function rewritten(
  before: Definitions,
  old: Located | undefined,
  part: Located,
  renames: readonly Rename[],
): Located['object'] {
  if (!old) return part.object;
  const { type, root, object } = part;
  const existing = expressionsIn(old);
  const place = type.list ? `${root.name}, ${nounOf(type.declaration)} ${object.name}` : root.name;
  return mapExpressions(part, ({ text, field, at }) => {
    const same = existing.filter((each) => each.text === text && each.field === field);
    const was = same.find((each) => isDeepStrictEqual(each.at, at)) ?? same[0];
    const scope = was && scopeOf(before, old, was);
    return scope ? renameAll(text, scope, renames, place) : text;
  });
}

/** Each goes by way of a name of its own, so that two can swap names. */
function renameAll(text: string, scope: Scope, renames: readonly Rename[], place: string): string {
  const interim = renames.map((rename, position) => ({ ...rename, name: `beingRenamed${position}` }));
  let [result, current] = [text, scope];
  for (const rename of [...interim, ...renames]) {
    result = renameInExpression(result, current, rename);
    current = renamedScope(current, rename);
  }
  // `_this.x` spans every pull pipe that has an x, so a rename could take a pipe out of a total, or bring one in.
  const [was, is] = [checkExpression(text, scope, { as: 'any' }), checkExpression(result, current, { as: 'any' })];
  if (was.expression && !isDeepStrictEqual(was.expression.pipeIds, is.expression?.pipeIds)) {
    throw new UserError(
      `The rename would change what ${place} reads: ${quoted(text)} finds its attribute by name on several pipes. Name the pipes in it first.`,
    );
  }
  return result;
}

function renamedScope(scope: Scope, rename: Rename): Scope {
  const id = 'pipeId' in rename ? rename.pipeId : 'attributeId' in rename ? rename.attributeId : rename.sequenceId;
  const named = <T extends { readonly id?: number; readonly name: string }>(item: T): T =>
    item.id === id ? { ...item, name: rename.name } : item;
  return {
    ...scope,
    sequences: scope.sequences?.map(named),
    pipes: scope.pipes.map((pipe) => ({ ...named(pipe), attributes: pipe.attributes.map(named) })),
    out: scope.out && { earlier: scope.out.earlier.map(named), later: [] },
    given: scope.given && {
      ...scope.given,
      _form: scope.given._form?.map(named),
      _grid: scope.given._grid?.map(named),
    },
    previous: scope.previous && {
      _cache: scope.previous._cache?.map(named),
      _cacheRecord: scope.previous._cacheRecord?.map(named),
    },
  };
}
