import type { Sql } from '../platform/sql.js';
import type { Place } from './emit/place.js';
import type { Routine } from './emit/routine.js';
import type { Chain } from './checked.js';
import type { InternalName } from './internals.js';
import type { PipeAttribute } from './scope.js';

/** The values of one attribute of a pipe that gives lists, or of several pull pipes for `_this.x`. */
export interface BoundList {
  /** How many values, nulls included. Never null. */
  count(): Sql;
  /** The result of a SQL aggregate over the values, which `call` writes. Null where there are none. */
  aggregate(call: (value: Sql) => Sql): Sql;
  /** Where it is known to be this short: each place's value, which is null where the list has none. */
  readonly values?: () => Sql[];
  /** It is expected to hold very few values. */
  readonly isShort?: boolean;
  /** The values as an array, in the pipe's order. Null where there are none. */
  array(): Sql;
  /** The value at a position, where that can be had without the array. */
  readonly at?: (position: Sql) => Sql;
  /** The value at a fixed place, taken as the list is formed, so that no record has to carry the array. */
  readonly pick?: (place: number | 'last') => Sql;
  /** The only value; null if there is none. With several it fails, naming the pipe, the key and the count. */
  only(): Sql;
  /** The message with which `only` fails. */
  several(): Sql;
}

/** What a look-up found for one record. */
export interface BoundRecords {
  list(attributeId: number): BoundList;
  /** On a Multiplier look-up. */
  value(attributeId: number): Sql;
  /** Never null. */
  count(): Sql;
  /** The function whose names its SQL uses, where it was evaluated inside one. */
  readonly home: Routine | undefined;
}

/** How values pass from one record to the next. */
export interface Carrying {
  /** The value that an attribute, already computed, had on the previous record. */
  previous(attributeId: number, chain: Chain): Sql;
  /** The result of an aggregate call over this record and those before it in a chain, or alike in some values. */
  running(call: Sql, among: Chain | readonly Sql[]): Sql;
  /** Names a type or an aggregate that must exist while the statement runs. */
  create(kind: 'type' | 'aggregate', definition: Sql): Sql;
  /** A table of `hash`, `key`, `value` and a growing `serial`, for the calls of `cache`. */
  store(): Sql;
}

/**
 * Where an expression's names get their values. The planner implements it, and adds to its statement only what is
 * asked for. A value has its attribute's storage type (an aggregate, the type that PostgreSQL gives it); where `_this.x`
 * spans attributes of different number types, PostgreSQL's common type.
 */
export interface Bindings {
  /** On pipes that give one value. Of several, whichever is being read. */
  value(sources: readonly PipeAttribute[]): Sql;
  list(sources: readonly PipeAttribute[]): BoundList;
  /** How many records the pipe gives for this output record. Never null. */
  recordCount(pipeId: number): Sql;
  /** Nothing for a pull pipe. With a `site`, it is what that call of `lookup` found, or finds here. */
  readonly lookup?: (
    pipeId: number,
    site: string | undefined,
    place: Place,
    isCall: boolean,
  ) => BoundRecords | undefined;
  /** In a Cache Extraction Filter, a value of the record that is being tried. */
  readonly candidate?: (attributeId: number) => Sql;
  readonly carrying?: Carrying;
  out(attributeId: number): Sql;
  /** The position starts at 1. */
  key(position: number): Sql;
  setCount(): Sql;
  /** A list is an array. A member of a list of records, as `_grid.x`, is a query that gives each value and its place. */
  internal(name: InternalName): Sql;
  /**
   * Computes `value` once for each record, behind a fence, and gives a short name for it. It is computed even where the
   * name is not reached, so a value from inside a branch must carry that branch's condition.
   */
  define(value: Sql): Sql;
  /** As `define`, for a volatile value: it is computed whether or not it is read, and after those performed before it. */
  perform(value: Sql): Sql;
  /** Gives a name to a function, which must exist while the statement runs. `definition` is all that follows the name. */
  routine(definition: Sql): Sql;
  /** In a preview or the search for a failure: nothing is logged, and no sequence is drawn from. */
  readonly rehearses: boolean;
}
