import {
  emitFailure,
  readsRecord,
  type CheckedExpression,
  type Place,
  type TypedSql,
} from '../../../expression/index.js';
import { sql, type Sql } from '../../../platform/sql.js';
import { conditionsOf, type Condition } from '../../filter/filter.js';
import { isPulled, type IndexKey, type Pipe, type Table } from '../../model.js';
import type { CheckedTable, Expressions, Field } from '../checked-table.js';
import { unavailable } from './base.js';
import { forKey } from './clauses.js';
import { Names } from './columns.js';
import { Layers } from './layers.js';
import { joinLookup, type Lookup } from './lookup-join.js';
import { queryLookup } from './lookup-query.js';
import { keyOf, wantedValues, type Matching } from './matching.js';
import { PipeReader, type PipeInput } from './pipe-reader.js';
import type { Routines } from './routines.js';
import type { Passing, Tallies } from './tallies.js';

/** What the look-ups need of the statement that they join. */
export interface Host {
  readonly checked: CheckedTable;
  readonly layers: Layers;
  readonly names: Names;
  readonly routines: Routines;
  readonly tallies: Tallies;
  readonly isSample: boolean;
  /** Where a look-up's first use evaluates it. */
  placeFor(pipe: Pipe, property: string): Place;
  /** For an expression that belongs to no record. */
  constant(pipe: Pipe, expression: CheckedExpression): Sql;
  probed(field: Field, value: Sql): Sql;
  /** How many rows there are at the top of the statement so far. */
  passing(): Passing;
  requireSound(objectId: number): void;
}

interface Opened {
  readonly pipe: Pipe;
  readonly lookup: Lookup;
  readonly key: readonly Sql[];
  /** True for the records that have used it so far, unless that is all or none of them. */
  usedBy: Sql | boolean;
}

export function onNoMatch(table: Table, pipe: Pipe): NonNullable<Pipe['onNoMatch']> {
  return pipe.onNoMatch ?? (pipe.sourceId === table.id ? 'allow' : 'warn');
}

/** Evaluates each look-up where it is first used, and again for each call of `lookup`. */
export class Lookups {
  private readonly opened = new Map<number | string, Opened>();
  private readonly known = new Set<Pipe>();
  private readonly counted = new Set<Pipe>();

  constructor(
    private readonly host: Host,
    private readonly inputs: readonly PipeInput[],
  ) {}

  /** Nothing for a pull pipe. Without a `user`, every record uses it. */
  use(pipeId: number, site?: string, user?: Place, isCall = false): Lookup | undefined {
    const input = this.inputs.find(({ pipe }) => pipe.id === pipeId) ?? unavailable();
    if (isPulled(input.pipe)) return undefined;
    const known = isCall ? undefined : this.opened.get(site ?? pipeId);
    const opened = known ?? this.open(input, site, user);
    this.opened.set(site ?? pipeId, opened);
    if (!known || site === undefined) this.noteUse(opened, user);
    return opened.lookup;
  }

  hasUsed(pipe: Pipe): boolean {
    return this.known.has(pipe);
  }

  /** Those that a fold evaluated cannot be seen outside it. A later use joins them anew, and is not counted again. */
  leaveFold(): void {
    for (const [key, { lookup, pipe }] of this.opened) {
      if (lookup.home && this.opened.delete(key) && key === pipe.id) this.counted.add(pipe);
    }
  }

  private open(input: PipeInput, site: string | undefined, user: Place | undefined): Opened {
    const { host } = this;
    const { layers, names, isSample } = host;
    const { pipe } = input;
    host.requireSound(pipe.id);
    this.known.add(pipe);
    const placeFor = (property: string): Place => (site !== undefined && user ? user : host.placeFor(pipe, property));
    const expressions = site === undefined ? host.checked.expressions : (host.checked.calls.get(site) ?? unavailable());
    const matching = this.evaluate(new PipeReader(input), expressions, placeFor);
    const { home } = placeFor('index');
    const multiplies = pipe.multiplier && site === undefined;
    const lookup = home
      ? queryLookup(matching, host.routines, home)
      : joinLookup(matching, { layers, names, isSample, multiplies });
    const opened = { pipe, lookup, key: wantedValues(matching), usedBy: site === undefined && this.counted.has(pipe) };
    if (multiplies) this.noteUse(opened, undefined);
    if (multiplies && pipe.mandatory) host.layers.filter(sql`${lookup.count()} > 0`);
    return opened;
  }

  private evaluate(reader: PipeReader, expressions: Expressions, placeFor: (property: string) => Place): Matching {
    const { host } = this;
    const { pipe } = reader;
    const expressionOf = (owner: IndexKey | Condition): CheckedExpression => expressions.get(owner) ?? unavailable();
    const isPerRecord = (owner: Condition): boolean => owner.expression !== null && readsRecord(expressionOf(owner));
    const evaluated = (owner: IndexKey | Condition): TypedSql => {
      const expression = expressionOf(owner);
      const isConstant = 'comparator' in owner && !isPerRecord(owner);
      const value = isConstant
        ? host.constant(pipe, expression)
        : placeFor('comparator' in owner ? 'filter' : 'index').evaluate(expression);
      return { sql: value, type: expression.type };
    };
    const nullsMatch = pipe.id === host.checked.table.supersedePipeId;
    const keys = pipe.index.map((key) => {
      const isPrefix = pipe.indexType === 'best' && key === pipe.index.at(-1);
      return keyOf(
        reader.attribute(key.attributeId),
        evaluated(key),
        isPrefix ? 'prefix' : nullsMatch ? 'array' : 'value',
      );
    });
    const prefix = pipe.indexType === 'best' ? keys.pop() : undefined;
    const filter = reader.filter(evaluated);
    const tried = expressions.get(pipe);
    return {
      ...{ reader, keys, prefix, nullsMatch, filter },
      filtersPerRecord: conditionsOf(pipe.filter).some(isPerRecord),
      extraction: tried && candidateTest(reader, tried, placeFor('extractionFilter')),
      reached: placeFor('index').reached(),
    };
  }

  /** Counts its matches, and acts on there being none, once for each record that uses it. */
  private noteUse(opened: Opened, user: Place | undefined): void {
    const { host } = this;
    const { pipe, lookup, key, usedBy } = opened;
    if (usedBy === true) return;
    const reached = lookup.home ? undefined : user?.reachedInStatement();
    const total = reached || usedBy || lookup.home || pipe.multiplier ? null : host.passing();
    const refusal = emitFailure(sql`concat(${`look-up ${pipe.name} found no record`}, ${forKey(key)})`, sql`bigint`);
    const effects = [
      ...(onNoMatch(host.checked.table, pipe) === 'fail'
        ? [sql`case when ${lookup.found()} = 0 then ${refusal} end`]
        : []),
      ...host.tallies.ofLookup(pipe, lookup.found(), total, lookup.home ? null : sql`_source`),
    ];
    opened.usedBy = reached ? (usedBy ? sql`${usedBy} or ${reached}` : reached) : true;
    const isFirst = sql`(${reached ?? true}) and (${usedBy}) is not true`;
    for (const effect of effects) {
      if (lookup.home) (user?.home === lookup.home ? user : host.placeFor(pipe, 'index')).perform(effect);
      else
        host.layers.note(
          host.probed({ objectId: pipe.id, property: 'onNoMatch' }, sql`case when ${isFirst} then ${effect} end`),
        );
    }
  }
}

/** Inline where it can be, so that PostgreSQL can apply it as it joins. */
function candidateTest(reader: PipeReader, expression: CheckedExpression, place: Place): Sql {
  const layers = new Layers(new Names('tried_'));
  const test = place.test(expression, {
    candidate: (attributeId) => reader.given(attributeId).sql,
    define: (value) => layers.define(value),
    perform: (value) => layers.perform(value),
  });
  return layers.isEmpty ? test : layers.subquery(test);
}
