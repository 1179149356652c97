import type { Attribute, Table } from '../engine/model.js';
import { findNamed } from '../platform/names.js';
import type { Document } from '../property-tab/declaration.js';
import { ref } from './outputs.js';
import { LOOKUP_KEYS, proposedPairs, type Pair } from './pairs.js';
import { oneOf } from './questions.js';

export function pull(name: string, from: Table, group: readonly Attribute[] = []): Document {
  return { name, from: from.name, group: group.map((attribute) => attribute.name) };
}

/** Each pair is an attribute of the pipe `in`, and the one of `from` that must equal it. */
export function lookUp(name: string, from: Table, keys: readonly Pair[]): Document {
  const index = Object.fromEntries(keys.map(([own, theirs]) => [theirs.name, ref('in', own)]));
  return { name, from: from.name, type: 'lookup', index };
}

export const lefts = (pairs: readonly Pair[]): Attribute[] => pairs.map(([left]) => left);
export const rights = (pairs: readonly Pair[]): Attribute[] => pairs.map(([, right]) => right);

/** Without the likely key, too, as it would only repeat what it was matched with. */
export function notAlreadyThere(offered: Attribute[], beside: Attribute[]): Attribute[] {
  const keys = rights(proposedPairs(LOOKUP_KEYS, beside, offered));
  return offered.filter((each) => !keys.includes(each) && !findNamed(beside, each.name));
}

export const ON_NO_MATCH = oneOf(
  { label: 'When nothing matches' },
  { warn: 'Leave it blank and warn me', allow: 'Leave it blank', fail: 'Stop the run' },
);
