import { attributeReference, emitFailure, type BoundList, type PipeAttribute } from '../../../expression/index.js';
import { identifier, join, sql, type Sql } from '../../../platform/sql.js';
import type { ScalarType } from '../../../platform/value-type.js';
import { formatCount } from '../../../platform/wording.js';
import type { Table } from '../../model.js';
import { column } from '../../storage/physical.js';
import { typeInfo } from '../table-types.js';
import { unavailable } from './base.js';
import { forKey, over } from './clauses.js';
import type { Names } from './columns.js';
import { groupedList, type Listed } from './grouped-list.js';
import type { SplitBy } from './part.js';
import { hasShortLists } from './pipe-reader.js';
import type { Pulled, PullPipe } from './pulled.js';

/** With more pipes, each join would carry all the earlier ones' columns again. */
const MOST_JOINED = 4;

export interface SetOptions {
  readonly table: Table;
  readonly maxSetSize: number;
  readonly rehearses: boolean;
  readonly probing?: boolean;
}

/** Divides the pull pipes' records into candidate sets. */
export class Sets {
  /** As `_key` gives them. */
  readonly keys: Sql[];
  /** The columns that tell one set from another, in the sets' order. */
  readonly partition: Sql[];
  isHeldAsList = false;
  isReadByPosition = false;
  private readonly stages: (() => Sql)[] = [];

  constructor(
    readonly pulled: Pulled,
    private readonly names: Names,
    private readonly options: SetOptions,
  ) {
    this.keys = pulled.keys();
    const apart = this.keys.length > 0 && pulled.pipes.length > 1 ? [this.ownPipeIfNull()] : [];
    this.applyTolerances(apart);
    this.partition = [...pulled.round, ...this.keys, ...apart];
    if (options.table.allowPartialSetProcessing && this.canBeTooLarge) this.cutIntoParts();
  }

  get pipeIds(): number[] {
    return this.pulled.pipes.map(({ reader }) => reader.pipe.id);
  }

  /** A set that a tolerance forms may reach across any boundary. */
  get splitsBy(): SplitBy | undefined {
    return this.keys.length > 0 && Number(this.options.table.keyTolerances[0] ?? 0) === 0 ? 'key' : undefined;
  }

  /** Whether they would be a join of the pipes, if each had every key once. */
  get couldJoin(): boolean {
    const { pulled, keys, options } = this;
    const isPlain = ({ reader: { pipe } }: PullPipe): boolean => !pipe.multiplier && pipe.strategy !== 'directed';
    return (
      typeInfo(options.table).merges &&
      keys.length > 0 &&
      pulled.pipes.length > 1 &&
      pulled.pipes.length <= Math.min(MOST_JOINED, options.maxSetSize) &&
      pulled.pipes.every(isPlain) &&
      pulled.round.length + this.stages.length === 0
    );
  }

  /** Within a set: pipe after pipe, each in its own sort order. */
  order(pipeIds = this.pipeIds): Sql[] {
    const sorts = pipeIds.flatMap((id) => this.pulled.sortKeys(this.pulled.reader(id)));
    const pipe = pipeIds.length > 1 ? [this.pulled.each((_, position) => sql`${position}`)] : [];
    return [...pipe, ...sorts, sql`_source`];
  }

  listed(sources: readonly PipeAttribute[]): Listed {
    const { pipeId, attributeId } = sources[0] ?? unavailable();
    const reader = this.pulled.reader(pipeId);
    const valueType = reader.given(attributeId);
    const label = attributeReference(sources.length > 1 ? '_this' : reader.pipe.name, valueType.name);
    return { label, valueType, keys: this.keys };
  }

  /** `add` puts an aggregate over the set into the statement. Unless it `isInOrder` already, an array is sorted. */
  list(sources: readonly PipeAttribute[], add: (aggregate: Sql) => Sql, isInOrder: boolean): BoundList {
    const pipeIds = sources.map(({ pipeId }) => pipeId);
    const list = groupedList({
      ...this.listed(sources),
      value: this.pulled.column(sources),
      order: () => (isInOrder ? [] : this.order(pipeIds)),
      count: () => add(this.pulled.among(pipeIds, sql`count(*)`)),
      add,
      own: (aggregate) => this.pulled.among(pipeIds, aggregate),
    });
    const held = (value: Sql): Sql => ((this.isHeldAsList = true), value);
    const isShort = pipeIds.every((id) => hasShortLists(this.pulled.reader(id).input));
    return { ...list, isShort, array: () => held(list.array()), pick: (place) => held(list.pick(place)) };
  }

  /** A condition that fails the run if a set of this size is too large. Call it once the expressions are emitted. */
  sizeCheck(size: () => Sql): Sql[] {
    const { table, maxSetSize } = this.options;
    if (!this.isHeldAsList || !this.canBeTooLarge || table.allowPartialSetProcessing) return [];
    const advice = ` records, and must be held as a list. The Maximum Candidate Set Size is ${formatCount(maxSetSize)}: raise it, or tick Allow Partial Set Processing`;
    const message = sql`concat('the candidate set', ${forKey(this.keys)}, ' has ', ${size()}, ${advice})`;
    return [sql`case when ${size()} > ${maxSetSize} then ${emitFailure(message, sql`boolean`)} else true end`];
  }

  relation(): Sql {
    const added = this.stages.map((stage) => stage());
    return added.reduce((from, value) => sql`(select *, ${value} from ${from}) pulled`, this.pulled.relation());
  }

  private get canBeTooLarge(): boolean {
    return this.pulled.mostRecords > this.options.maxSetSize;
  }

  /** A key with a null in it never pairs with another pipe's, except that a superseding pipe's pairs with the first. */
  private ownPipeIfNull(): Sql {
    const { supersedePipeId } = this.options.table;
    const partner = this.pipeIds.findIndex((id) => id !== supersedePipeId);
    return this.pulled.each(({ pipe }, position) => {
      const nulls = pipe.group.map((id) => sql`${column(id)} is null`);
      return sql`case when ${join(nulls, sql` or `)} then ${pipe.id === supersedePipeId ? partner : position} end`;
    });
  }

  /** Each key with a tolerance gives way to its set's smallest, among records that agree on the keys settled so far. */
  private applyTolerances(apart: readonly Sql[]): void {
    const { keys, pulled } = this;
    const tolerances = this.options.table.keyTolerances;
    const reader = pulled.reader(this.pipeIds[0] ?? unavailable());
    const settled = [
      ...pulled.round,
      ...apart,
      ...keys.filter((_, position) => Number(tolerances[position] ?? 0) === 0),
    ];
    tolerances.forEach((tolerance, position) => {
      if (Number(tolerance) === 0) return;
      const key = keys[position] ?? unavailable();
      const { type } = reader.attribute(reader.pipe.group[position] ?? unavailable());
      const start = sql`millrace.set_start(${key}, ${reach(key, type, tolerance)}) ${over(settled, [key])}`;
      settled.push((keys[position] = this.addStage(() => start)));
    });
  }

  private cutIntoParts(): void {
    const { maxSetSize, rehearses } = this.options;
    const place = over(this.partition, this.order());
    const number = this.addStage(() => (this.isHeldAsList ? sql`row_number() ${place}` : sql`1`));
    const advice = ` has more than ${formatCount(maxSetSize)} records, and was processed in parts.`;
    const message = sql`concat('The candidate set', ${forKey(this.keys)}, ${advice})`;
    const warning = sql`millrace.log_message(${rehearses ? null : 'warning'}, ${message})`;
    this.partition.push(
      this.addStage(
        () =>
          sql`case when ${number} = ${maxSetSize + 1} then coalesce(length(${warning}), 1) else (${number} - 1) / ${maxSetSize} end`,
      ),
    );
  }

  private addStage(value: () => Sql): Sql {
    const name = identifier(this.names.next('set'));
    this.stages.push(() => sql`${value()} as ${name}`);
    return name;
  }
}

/** The smallest start that would take this value in. A tolerance on a Date or a Datetime is in days. */
function reach(key: Sql, type: ScalarType, tolerance: string): Sql {
  const exact = sql`${tolerance}::numeric`;
  if (type === 'datetime') return sql`${key} - ${exact} * interval '24 hours'`;
  if (type === 'date') return sql`${key} - floor(${exact})::integer`;
  return type === 'integer' ? sql`${key} - floor(${exact})::bigint` : sql`${key} - ${exact}`;
}
