import type { GivenName } from './given.js';
import type { Type } from './types.js';

export interface InternalValue {
  /** With its member, where it is one: `_user.email`. */
  readonly name: string;
  readonly type: Type;
  readonly isList?: true;
  /** It can differ between two runs of the same definition on the same data, and is the same for all their records. */
  readonly volatile?: true;
}

const user = { type: 'string', volatile: true } as const;

/** The internal variables that are plain values. A `Scope` says which a place has, and its `Bindings` give them. */
export const INTERNAL_VALUES = [
  { name: '_fieldName', type: 'string' },
  { name: '_pipeName', type: 'string' },
  { name: '_itemNumber', type: 'integer' },
  { name: '_pipeItemNumber', type: 'integer' },
  { name: '_inputMultiplier', type: 'any' },
  { name: '_outputMultiplier', type: 'any' },
  { name: '_runId', type: 'integer', volatile: true },
  { name: '_fromDate', type: 'datetime', volatile: true },
  { name: '_toDate', type: 'datetime', volatile: true },
  { ...user, name: '_user.id', type: 'integer' },
  { ...user, name: '_user.name' },
  { ...user, name: '_user.firstName' },
  { ...user, name: '_user.lastName' },
  { ...user, name: '_user.email' },
  { ...user, name: '_user.groups', isList: true },
] as const satisfies readonly InternalValue[];

export type InternalName = (typeof INTERNAL_VALUES)[number]['name'] | GivenName | `${GivenName}.${string}`;

export function internalValue(name: string): (InternalValue & { name: InternalName }) | undefined {
  return INTERNAL_VALUES.find((value) => value.name === name);
}

/** The `id` and `email` of `_user`. */
export function membersOf(variable: string): { name: string; value: InternalValue & { name: InternalName } }[] {
  return INTERNAL_VALUES.filter(({ name }) => name.startsWith(`${variable}.`)).map((value) => ({
    name: value.name.slice(variable.length + 1),
    value,
  }));
}
