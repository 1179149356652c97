import { findNamed, nameKey } from '../platform/names.js';
import { GIVEN_VARIABLES, givenShape } from './given.js';
import type { PlaceVariable, Scope, ScopeAttribute, ScopePipe } from './scope.js';

export const CONSTANTS = ['true', 'false', '_NULL'] as const;

const IN_A_SET = 'in a Merge, an Aggregate or a Calculate by Set';
const IN_A_RUN = 'in a table that is run, and in its pipes';
const BY_SET = 'in a Calculate by Set';
const AFTER_OUTPUT_MULTIPLIER = {
  where: 'in the attributes and Output Filter of a table with an Output Multiplier',
  exists: (scope: Scope): boolean => scope.multipliers?._outputMultiplier !== undefined,
};

function ofSomePlaces<Name extends PlaceVariable>(
  name: Name,
  where: string,
): { name: Name; where: string; exists: (scope: Scope) => boolean } {
  return { name, where, exists: (scope) => scope.internals?.includes(name) ?? false };
}

/** `where` completes "… can be used only …". */
export const INTERNAL_VARIABLES = [
  { name: '_out', where: 'where a record is being built', exists: (scope: Scope): boolean => scope.out !== undefined },
  {
    name: '_this',
    where: 'in a table with a pull pipe',
    exists: (scope: Scope): boolean => pullPipes(scope).length > 0,
  },
  { name: '_key', where: IN_A_SET, exists: (scope: Scope): boolean => scope.set !== undefined },
  { name: '_count', where: IN_A_SET, exists: (scope: Scope): boolean => scope.set !== undefined },
  { name: '_user', where: 'anywhere', exists: (): boolean => true },
  ofSomePlaces('_fieldName', "in a table's attributes, look-ups and Output Filter"),
  ofSomePlaces('_pipeName', 'in a Calculate or a Calculate by Set'),
  ofSomePlaces('_runId', IN_A_RUN),
  ofSomePlaces('_fromDate', IN_A_RUN),
  ofSomePlaces('_toDate', IN_A_RUN),
  ofSomePlaces('_current', BY_SET),
  ofSomePlaces('_itemNumber', BY_SET),
  ofSomePlaces('_pipeItemNumber', BY_SET),
  {
    name: '_inputMultiplier',
    where: 'in a table with an Input Multiplier',
    exists: (scope: Scope): boolean => scope.multipliers?._inputMultiplier !== undefined,
  },
  { name: '_outputMultiplier', ...AFTER_OUTPUT_MULTIPLIER },
  { name: '_type', ...AFTER_OUTPUT_MULTIPLIER },
  { name: '_cache', where: IN_A_SET, exists: (scope: Scope): boolean => scope.previous?._cache !== undefined },
  {
    name: '_cacheRecord',
    where: 'in an In Memory table that has Key attributes',
    exists: (scope: Scope): boolean => scope.previous?._cacheRecord !== undefined,
  },
  { name: '_cacheValue', where: 'inside cache()', exists: (scope: Scope): boolean => scope.cache !== undefined },
  ...GIVEN_VARIABLES.map(({ name, where }) => ({
    name,
    where,
    exists: (scope: Scope): boolean => givenShape(name, scope.given) !== undefined,
  })),
] as const;

export interface Source {
  readonly pipe: ScopePipe;
  readonly attribute: ScopeAttribute;
}

export type Meaning =
  | { readonly is: 'constant'; readonly name: (typeof CONSTANTS)[number] }
  | { readonly is: 'internal'; readonly variable: (typeof INTERNAL_VARIABLES)[number] }
  | { readonly is: 'pipe'; readonly pipe: ScopePipe }
  | { readonly is: 'attribute'; readonly sources: readonly Source[] };

/** What a name that stands by itself means. A pipe hides an attribute of the same name. */
export function meaningOf(name: string, scope: Scope): Meaning | undefined {
  const constant = CONSTANTS.find((word) => nameKey(word) === nameKey(name));
  if (constant) return { is: 'constant', name: constant };
  const variable = findNamed(INTERNAL_VARIABLES, name);
  if (variable) return { is: 'internal', variable };
  const pipe = findNamed(scope.pipes, name);
  if (pipe) return { is: 'pipe', pipe };
  const sources = scope.set ? sourcesOn(pullPipes(scope), name) : [];
  return sources.length > 0 ? { is: 'attribute', sources } : undefined;
}

/** The pipes that a pipe's name, `_this` or `_current` stands for. For any other meaning, none. */
export function pipesOf(meaning: Meaning | undefined, scope: Scope): readonly ScopePipe[] {
  if (meaning?.is === 'pipe') return [meaning.pipe];
  const isCurrent = isVariable(meaning, '_current') && scope.internals?.includes('_current');
  return isVariable(meaning, '_this') || isCurrent ? pullPipes(scope) : [];
}

export function isVariable(meaning: Meaning | undefined, name: (typeof INTERNAL_VARIABLES)[number]['name']): boolean {
  return meaning?.is === 'internal' && meaning.variable.name === name;
}

export function pullPipes(scope: Scope): readonly ScopePipe[] {
  return scope.pipes.filter((pipe) => pipe.isPull);
}

export function sourcesOn(pipes: readonly ScopePipe[], name: string): Source[] {
  return pipes.flatMap((pipe) => {
    const attribute = findNamed(pipe.attributes, name);
    return attribute ? [{ pipe, attribute }] : [];
  });
}

/** Words that cannot be a pipe's name. A leading `_` is kept for internal variables. */
export function isReservedName(name: string): boolean {
  return name.startsWith('_') || meaningOf(name, { pipes: [] }) !== undefined;
}
