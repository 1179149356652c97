import type { ValueType } from '../platform/value-type.js';
import type { VariableTypes } from './variables.js';

export interface ScopeAttribute extends ValueType {
  readonly id: number;
  readonly name: string;
}

export interface ScopePipe {
  readonly id: number;
  readonly name: string;
  /** Whether `pipe.x` is one value, as on a Calculate's pull pipe, or a list, as in a Merge or on a look-up. */
  readonly gives: 'value' | 'list';
  /** `_this.x` spans the pull pipes. */
  readonly isPull: boolean;
  readonly attributes: readonly ScopeAttribute[];
}

export type PlaceVariable = '_fieldName' | '_pipeName';

/** The names that have a meaning where an expression stands. Plain data. */
export interface Scope {
  readonly pipes: readonly ScopePipe[];
  /** The record being built, where there is one: `_out.x` may name an earlier attribute only. */
  readonly out?: { readonly earlier: readonly ScopeAttribute[]; readonly later: readonly ScopeAttribute[] };
  /** The candidate set, where there is one: it gives `_key[n]`, `_count` and bare attribute names. */
  readonly set?: { readonly keys: readonly ValueType[] };
  /** The internal variables that this place has, of those that only some places do. */
  readonly internals?: readonly PlaceVariable[];
  readonly sequences?: readonly { readonly id: number; readonly name: string }[];
  /** What earlier expressions of the same record have assigned. */
  readonly variables?: VariableTypes;
}

/** One attribute on one pipe. */
export interface PipeAttribute {
  readonly pipeId: number;
  readonly attributeId: number;
}
