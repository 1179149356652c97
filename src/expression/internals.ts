import type { Type } from './types.js';

export interface InternalValue {
  /** With its member, where it is one: `_user.email`. */
  readonly name: string;
  readonly type: Type;
  readonly isList?: true;
  /** It can differ between two runs of the same definition on the same data. */
  readonly volatile?: true;
}

const user = { type: 'string', volatile: true } as const;

/** The internal variables that are plain values. A `Scope` says which a place has, and its `Bindings` give them. */
export const INTERNAL_VALUES = [
  { name: '_fieldName', type: 'string' },
  { name: '_pipeName', type: 'string' },
  { ...user, name: '_user.id', type: 'integer' },
  { ...user, name: '_user.name' },
  { ...user, name: '_user.firstName' },
  { ...user, name: '_user.lastName' },
  { ...user, name: '_user.email' },
  { ...user, name: '_user.groups', isList: true },
] as const satisfies readonly InternalValue[];

export type InternalName = (typeof INTERNAL_VALUES)[number]['name'];

/** The `id` and `email` of `_user`. */
export function membersOf(variable: string): { name: string; value: InternalValue & { name: InternalName } }[] {
  return INTERNAL_VALUES.filter(({ name }) => name.startsWith(`${variable}.`)).map((value) => ({
    name: value.name.slice(variable.length + 1),
    value,
  }));
}
