import type { ModelObject } from '../model/definitions.js';
import { findNamed } from '../platform/names.js';
import type { Document } from '../property-tab/declaration.js';

/** Gives the object that an entry replaces, if it is not a new one. */
export type Matcher = (entry: Document) => ModelObject | undefined;

/** For one list of a file. `renamedFrom` can stay in it, and the old name can go to another object. */
export function matcherFor(
  entries: readonly Document[],
  existing: readonly ModelObject[],
  formerNames: ReadonlyMap<number, string>,
): Matcher {
  const named = (name: unknown): ModelObject | undefined =>
    typeof name === 'string' ? findNamed(existing, name.trim()) : undefined;
  const isStaying = (object: ModelObject): boolean =>
    entries.some(({ name, renamedFrom }) => !named(renamedFrom) && named(name) === object);
  const isListed = (object: ModelObject): boolean => entries.some(({ name }) => named(name) === object);
  const renamed = ({ name, renamedFrom }: Document): ModelObject | undefined => {
    const old = named(renamedFrom);
    const same = named(name);
    const isDone = old && same && (isStaying(old) || (isListed(old) && named(formerNames.get(same.id)) === old));
    return isDone ? undefined : old;
  };
  const taken = new Set(entries.map(renamed));
  return (entry) => {
    const same = named(entry.name);
    return renamed(entry) ?? (taken.has(same) ? undefined : same);
  };
}
