import type { ValueType } from '../platform/value-type.js';
import type { Given } from './given.js';
import type { Type } from './types.js';
import type { VariableTypes } from './variables.js';

export interface ScopeAttribute extends ValueType {
  readonly id: number;
  readonly name: string;
}

export interface ScopePipe {
  readonly id: number;
  readonly name: string;
  /**
   * Whether `pipe.x` is one value, as on a Calculate's pull pipe; a list, as in a Merge or on a look-up; or, in a
   * look-up's own Cache Extraction Filter, the value on the record that is being tried.
   */
  readonly gives: 'value' | 'list' | 'candidate';
  /** `_this.x` spans the pull pipes. */
  readonly isPull: boolean;
  /** It gives no records, so that it can be switched off without a change to the expressions. */
  readonly isDisabled?: boolean;
  readonly attributes: readonly ScopeAttribute[];
}

export type PlaceVariable =
  '_fieldName' | '_pipeName' | '_runId' | '_fromDate' | '_toDate' | '_current' | '_itemNumber' | '_pipeItemNumber';

/** The names that have a meaning where an expression stands. Plain data. */
export interface Scope {
  readonly pipes: readonly ScopePipe[];
  /** The record being built, where there is one: `_out.x` may name an earlier attribute only. */
  readonly out?: { readonly earlier: readonly ScopeAttribute[]; readonly later: readonly ScopeAttribute[] };
  /** The candidate set, where there is one: it gives `_key[n]`, `_count` and bare attribute names. */
  readonly set?: { readonly keys: readonly ValueType[] };
  /** The internal variables that this place has, of those that only some places do. */
  readonly internals?: readonly PlaceVariable[];
  /** The internal variables of a filter, an action, a collector, an exporter or a notification. */
  readonly given?: Given;
  /** The types of the multipliers' elements, where they have been multiplied by. */
  readonly multipliers?: { readonly _inputMultiplier?: Type; readonly _outputMultiplier?: Type };
  /** What `_cache` and `_cacheRecord` can read of an earlier record. */
  readonly previous?: {
    readonly _cache?: readonly ScopeAttribute[];
    readonly _cacheRecord?: readonly ScopeAttribute[];
  };
  /** Where `cache` can be called: whether the call is its table's only one, so that its values have one type. */
  readonly cache?: 'alone' | 'shared';
  /** Each pull pipe has a record at once, so `_this` cannot choose among them. */
  readonly combines?: boolean;
  /** It is one of a pipe's own expressions, in which `lookup` cannot be called. */
  readonly isOfPipe?: true;
  readonly sequences?: readonly { readonly id: number; readonly name: string }[];
  /** What earlier expressions of the same record have assigned. */
  readonly variables?: VariableTypes;
}

/** One attribute on one pipe. */
export interface PipeAttribute {
  readonly pipeId: number;
  readonly attributeId: number;
}
