import type { Bindings, BoundRecords, Carrying, CheckedExpression, Place } from '../../expression/index.js';
import { join, sql, type Sql } from '../../platform/sql.js';
import type { Field } from '../analysis/checked-table.js';
import { inputMultiplierSql } from '../analysis/plan/input-multiplier.js';
import type { Host } from '../analysis/plan/lookups.js';
import { TRACED, type PipeInput } from '../analysis/plan/pipe-reader.js';
import { Planner, type PlanOptions } from '../analysis/plan/planner.js';
import type { Probe } from '../analysis/plan/probe.js';
import { byId, type Pipe } from '../model.js';
import type { Traits } from './traits.js';

/** Joins the versions of a list's records. */
export function versionsSql(array: Sql): Sql {
  return sql`array_to_string(${array}, ',')`;
}

/** The run's own planner, which also keeps track of the records that each use of a look-up finds. */
export class TracingPlanner extends Planner {
  /** While it is off, a look-up is read only to be shown. */
  isWatching = true;
  /** What look-ups found inside functions: `pipe`, `versions`, and the `number` and `ordinals` of the row that asked. */
  notes: Sql | undefined;
  /** Numbers the base's rows, for `notes`. */
  readonly number: Sql;
  /** The key of the table's only call of `cache`; and, if it is in a branch, whether the row reaches it. */
  cachePartition: readonly Sql[] = [];
  private readonly found = new Map<number, Map<string, Sql>>();
  private readonly baseOrder: number;
  private note: Sql | undefined;

  constructor(
    private readonly traits: Traits,
    private readonly inputs: readonly PipeInput[],
    private readonly setting: PlanOptions,
    others: readonly CheckedExpression[],
  ) {
    super(traits.checked, inputs, setting, others);
    this.baseOrder = this.layers.order.length;
    this.number = traits.hasFunctions ? this.layers.window(sql`row_number()`, []) : sql`0`;
  }

  override bindings(field: Field, probe?: Probe): Bindings {
    const own = super.bindings(field, probe);
    return {
      ...own,
      carrying: own.carrying && this.watchingCache(own.carrying),
      lookup: (pipeId, site, place, isCall) => this.watch(pipeId, site, place, isCall),
    };
  }

  /** As `Lookups.use`. */
  watch(pipeId: number, site?: string, place?: Place, isCall = false): BoundRecords | undefined {
    const lookup = this.lookups.use(pipeId, site, place, isCall);
    if (!lookup || !this.isWatching || !this.isRelevant(site)) return lookup;
    const pipe = byId(this.checked.table.pipes, pipeId);
    const isSingle = pipe.multiplier && site === undefined;
    const versions = isSingle ? lookup.value(TRACED) : versionsSql(lookup.list(TRACED).array());
    const user = lookup.home && place?.home !== lookup.home ? this.placeFor(pipe, 'index') : place;
    if (user?.home && !isSingle) {
      const { home } = user;
      const brought = (value: Sql): Sql => home.bringValue({ sql: sql`(${value})::text`, type: 'string' }).sql;
      const values = [
        pipeId,
        lookup.home ? versions : brought(versions),
        brought(this.number),
        brought(this.ordinals()),
      ];
      user.perform(sql`${this.noting()}(${join(values)})`);
    } else {
      const reached = isSingle ? undefined : place?.reachedInStatement();
      const value = reached ? sql`case when ${reached} then ${versions} end` : versions;
      this.found.set(pipeId, (this.found.get(pipeId) ?? new Map<string, Sql>()).set(value.text, value));
    }
    return lookup;
  }

  /** The versions that a look-up found for a row outside functions. Null where the row did not use it, or found none. */
  foundBy(pipe: Pipe): Sql {
    const values = [...(this.found.get(pipe.id)?.values() ?? []), ...this.listedBy(pipe)];
    return sql`nullif(concat_ws(',', ${join([sql`null::text`, ...values.map((each) => sql`nullif(${each}, '')`)])}), '')`;
  }

  /** Tells apart the rows that multipliers have so far made of one of the base's. A later row's begin with these. */
  ordinals(): Sql {
    const ordinals = this.layers.order.slice(this.baseOrder).map((ordinal) => sql`${ordinal}, '.'`);
    return sql`concat(${join(['', ...ordinals])})`;
  }

  /** The run has already warned of, or failed on, those that match nothing. */
  protected override mattersUnread(pipe: Pipe): boolean {
    return pipe.multiplier;
  }

  /** Where `cache` is a link, nothing else folds, so the only window among values is its own. */
  private watchingCache(carrying: Carrying): Carrying {
    const running: Carrying['running'] = (call, among) => {
      if (typeof among === 'string') return carrying.running(call, among);
      this.cachePartition = among.map((value) => this.layers.define(value));
      return carrying.running(call, this.cachePartition);
    };
    return { ...carrying, running };
  }

  private isRelevant(site: string | undefined): boolean {
    const calls = ({ events }: CheckedExpression): boolean =>
      events.some((event) => 'site' in event && event.site === site);
    return site === undefined || this.traits.relevant.some(calls);
  }

  /** The Input Multiplier has look-ups of its own, so it is planned again with their versions as its list. */
  private listedBy(pipe: Pipe): Sql[] {
    const { expressions } = this.checked;
    const own = expressions.get('inputMultiplier');
    const isPlain = own?.events.some((event) => 'pipeId' in event && event.pipeId === pipe.id && !event.site);
    if (!own || !isPlain || own.events.some((event) => 'assigns' in event) || !this.traits.relevant.includes(own))
      return [];
    const list = { kind: 'pipeList', type: 'string', sources: [{ pipeId: pipe.id, attributeId: TRACED }] } as const;
    const listing: CheckedExpression = { ...own, root: { kind: 'tagged', type: 'any', list } };
    const checked = { ...this.checked, expressions: new Map(expressions).set('inputMultiplier', listing) };
    const host = Object.assign(Object.create(this) as Host, { checked });
    return [versionsSql(inputMultiplierSql(host, this.inputs, this.setting))];
  }

  private noting(): Sql {
    if (this.note) return this.note;
    const notes = (this.notes = this.routines.temporary(
      'table',
      () =>
        sql`(pipe integer, versions text, number bigint, ordinals text, serial bigint generated always as identity)`,
    ));
    const body = sql`begin insert into ${notes} select $1, $2, $3::bigint, $4 where $2 <> ''; return null; end`;
    return (this.note = this.routines.add(
      sql`(integer, text, text, text) returns text language plpgsql volatile as ${body.text}`,
    ));
  }
}
