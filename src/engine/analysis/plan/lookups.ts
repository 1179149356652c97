import { canFail, emitFailure, type Place } from '../../../expression/index.js';
import { sql, type Sql } from '../../../platform/sql.js';
import { isPulled, type Pipe, type Table } from '../../model.js';
import { nodesIn, ownExpressions, requireSound, withLookups, type CheckedTable } from '../checked-table.js';
import { unavailable } from './base.js';
import { forKey } from './clauses.js';
import type { Names } from './columns.js';
import type { Layers } from './layers.js';
import { evaluateLookup, type Evaluator } from './lookup-evaluation.js';
import { joinLookup, type Lookup } from './lookup-join.js';
import { queryLookup } from './lookup-query.js';
import { wantedValues } from './matching.js';
import { PipeReader, pulledRecords, type PipeInput } from './pipe-reader.js';
import type { Routines } from './routines.js';
import type { Passing, Tallies } from './tallies.js';

const FAR_LARGER = 8;

/** What the look-ups need of the statement that they join. */
export interface Host extends Evaluator {
  readonly layers: Layers;
  readonly names: Names;
  readonly routines: Routines;
  readonly tallies: Tallies;
  readonly isSample: boolean;
  /** Where a look-up's first use evaluates it. */
  placeFor(pipe: Pipe, property: string): Place;
  /** How many rows there are at the top of the statement so far. */
  passing(): Passing;
}

interface Opened {
  readonly pipe: Pipe;
  readonly lookup: Lookup;
  readonly key: readonly Sql[];
  /** It was evaluated only for the records that come here. */
  readonly limit: Place | undefined;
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
  private readonly evaluated: Opened[] = [];

  constructor(
    private readonly host: Host,
    private readonly inputs: readonly PipeInput[],
  ) {}

  /** Nothing for a pull pipe. Without a `user`, every record uses it. */
  use(pipeId: number, site?: string, user?: Place, isCall = false): Lookup | undefined {
    const input = this.inputs.find(({ pipe }) => pipe.id === pipeId) ?? unavailable();
    if (isPulled(input.pipe)) return undefined;
    const before = isCall ? undefined : this.opened.get(site ?? pipeId);
    const known = before?.limit && !user?.isWithin(before.limit) ? undefined : before;
    const opened = known ?? this.open(input, site, user);
    if (before) opened.usedBy = before.usedBy;
    this.opened.set(site ?? pipeId, opened);
    if (!known || site === undefined) this.noteUse(opened, user);
    return opened.lookup;
  }

  hasUsed(pipe: Pipe): boolean {
    return this.known.has(pipe);
  }

  /** Call it once the expressions are emitted. */
  groupedKeys(): Map<number, number[]> {
    const grouped = this.evaluated.filter(({ lookup }) => lookup.groupsByKey);
    return new Map(grouped.map(({ pipe }) => [pipe.id, pipe.index.map(({ attributeId }) => attributeId)]));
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
    requireSound(host.checked, pipe.id);
    this.known.add(pipe);
    const isInStatement = site === undefined && !host.placeFor(pipe, 'index').home;
    const limit = isInStatement && isLazy(host.checked, pipe) && user?.reachedInStatement() ? user : undefined;
    const placeFor = (property: string): Place => {
      if (site !== undefined && user) return user;
      return limit ? host.placeFor(pipe, property).limitedTo(limit) : host.placeFor(pipe, property);
    };
    const expressions = site === undefined ? host.checked.expressions : (host.checked.calls.get(site) ?? unavailable());
    const matching = evaluateLookup(host, new PipeReader(input), expressions, placeFor);
    const { home } = placeFor('index');
    const multiplies = pipe.multiplier && site === undefined;
    const pulled = pulledRecords(this.inputs);
    const asksFew = !multiplies && input.pinned.records > (pulled + 1) * FAR_LARGER;
    const lookup = home
      ? queryLookup(matching, host.routines, home)
      : joinLookup(matching, { layers, names, isSample, asksFew, pulled, isProbing: host.probes.isOn, multiplies });
    const opened = {
      pipe,
      lookup,
      limit,
      key: wantedValues(matching),
      usedBy: site === undefined && this.counted.has(pipe),
    };
    this.evaluated.push(opened);
    if (multiplies) this.noteUse(opened, undefined);
    if (multiplies && pipe.mandatory) host.layers.filter(sql`${lookup.count()} > 0`);
    return opened;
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
          host.probes.around(
            { objectId: pipe.id, property: 'onNoMatch' },
            sql`case when ${isFirst} then ${effect} end`,
          ),
        );
    }
  }
}

/**
 * Whether it must be left alone for the records that do not use it. Uses in other branches then evaluate it again, which
 * would not do for one that adds records or draws a value.
 */
function isLazy(checked: CheckedTable, pipe: Pipe): boolean {
  const own = withLookups(checked, ownExpressions(pipe, checked.expressions));
  const draws = nodesIn(own).some(
    (node) => node.kind === 'sequence' || (node.kind === 'call' && node.name === 'random'),
  );
  return !pipe.multiplier && !draws && own.some(canFail);
}
