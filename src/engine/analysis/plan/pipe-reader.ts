import { join, sql, type Sql } from '../../../platform/sql.js';
import type { ScalarType } from '../../../platform/value-type.js';
import { filterSql } from '../../filter/filter-sql.js';
import type { Condition } from '../../filter/filter.js';
import type { Operand } from '../../filter/operand.js';
import { byId, isPulled, UID, type Attribute, type Column, type Pipe, type SortKey } from '../../model.js';
import { column } from '../../storage/physical.js';
import type { Pin } from '../../storage/pin.js';
import { orderColumn, recordsAtSql, recordsSql, segmentRecordsSql } from '../../storage/records.js';
import { groupIds, passedAttributes, type Passed } from '../pipe-attributes.js';

/** A few records by their places, or every record whose group attributes have one of these values each. */
export type Sample =
  { readonly places: readonly number[] } | { readonly keys: readonly (readonly (string | null)[])[] };

/** A pipe with the records that it reads in this run. */
export interface PipeInput {
  readonly pipe: Pipe;
  readonly pinned: Pin;
  readonly attributes: readonly Attribute[];
  /** For an In Memory source, whose own pin is empty: what its pipes read. */
  readonly feeds?: readonly PipeInput[];
  /** A Directed pipe's first group attribute, or a traced look-up's first key, is indexed, and few of its records are wanted. */
  readonly seeks?: boolean;
  /** For a large pipe that is grouped: about how many keys it has. */
  readonly keys?: number;
  /** Its Maximum Records per Group leaves out so many that it pays to find them before sorting. */
  readonly sieves?: boolean;
  /** No two records agree in a look-up's index, or in a Merge's key. After a wrong guess the result is of no use. */
  readonly unique?: 'proved' | 'guessed';
  readonly sample?: Sample;
  /** `TRACED` may be asked for. */
  readonly isTraced?: boolean;
  /** Stands in for `recordsSql`, where a trace reads the records as they were. */
  readonly scan?: (pinned: Pin, attributes: readonly Column[]) => Sql;
}

/** What superseding needs of a record, asked for as if they were attributes that the pipe passes. */
export const BOOKKEEPING = { version: -1_000_001, parent: -1_000_002, uid: -1_000_003 };

/** Asked for in the same way by a trace: the record's version as text, or an aggregate's versions joined by commas. */
export const TRACED = -1_000_004;

/** How many places a pipe's records take up when the pull pipes' versions are laid end to end. */
export function placesOf({ pinned }: PipeInput): number {
  return pinned.lastVersion - pinned.firstVersion + 1;
}

/** Its lists are expected to hold very few values. */
export function hasShortLists({ keys = 0, pinned }: PipeInput): boolean {
  return keys * 4 >= pinned.records;
}

/** How many records the pull pipes read. */
export function pulledRecords(inputs: readonly PipeInput[]): number {
  return inputs.reduce((sum, { pipe, pinned }) => sum + (isPulled(pipe) ? pinned.records : 0), 0);
}

export function directed(value: Sql, { descending }: SortKey): Sql {
  return descending ? sql`${value} desc nulls last` : value;
}

/** A pipe's stored records as a relation with `_place` and just the attributes that have been asked for. */
export class PipeReader {
  readonly pipe: Pipe;
  /** Once it has aggregated, only its group attributes are left to sort by. */
  readonly sort: readonly SortKey[];
  private readonly passed: readonly Passed[];
  private readonly used = new Set<Column>();

  constructor(readonly input: PipeInput) {
    const pipe = (this.pipe = input.pipe);
    this.passed = passedAttributes(pipe, input.attributes);
    this.sort = pipe.sort.filter(({ attributeId }) => pipe.aggregates.length === 0 || pipe.group.includes(attributeId));
    for (const id of [...groupIds(pipe), ...[...pipe.sort, ...pipe.aggregates].map(({ attributeId }) => attributeId)])
      this.attribute(id);
  }

  /** One of the source's own. */
  attribute(attributeId: number): { sql: Sql; type: ScalarType } {
    const attribute = byId(this.input.attributes, attributeId);
    this.used.add(attribute);
    return { sql: column(attributeId), type: attribute.type };
  }

  /** One that the pipe passes, by the id that expressions know it by. */
  given(id: number): Column & { sql: Sql } {
    const number = { id, name: UID.name, type: 'integer' } as const;
    if (id === BOOKKEEPING.version) return { ...number, sql: sql`_version` };
    if (id === BOOKKEEPING.parent) return { ...number, sql: sql`_parent` };
    if (id === BOOKKEEPING.uid) return this.used.add(UID) && { ...number, sql: column(UID.id) };
    if (id === TRACED) {
      return { ...number, type: 'string', sql: this.pipe.aggregates.length > 0 ? sql`_traced` : sql`_version::text` };
    }
    const passed = byId(this.passed, id);
    return { ...passed, sql: passed.columnId < 0 ? column(passed.columnId) : this.attribute(passed.columnId).sql };
  }

  filter(expression: (condition: Condition) => Operand, filter = this.pipe.filter): Sql {
    return filterSql(filter, { attribute: (id) => this.attribute(id), expression });
  }

  sortKeys(sort = this.sort): Sql[] {
    return sort.map((key) => directed(column(key.attributeId), key));
  }

  /** Group attributes, then sort attributes. Ties keep the source's order. */
  order(): Sql[] {
    return [...this.pipe.group.map(column), ...this.sortKeys(), sql`_place`];
  }

  /** Call it after the last attribute has been asked for. */
  relation(): Sql {
    const { pinned, sample, scan = recordsSql } = this.input;
    const used = [...this.used];
    if (!sample) return sql`(${scan(pinned, used)}) records`;
    if ('places' in sample) return sql`(${recordsAtSql(pinned, used, sample.places)}) records`;
    const narrowing = this.pipe.group.map((id, index) =>
      isAmong(
        column(id),
        sample.keys.map((key) => key[index] ?? null),
      ),
    );
    return sql`(select * from (${recordsSql(pinned, used)}) whole where ${join([true, ...narrowing], sql` and `)}) records`;
  }

  /** As `relation`, with only the first records that pass, found through each segment's index. */
  first(filter: Sql, count: number): Sql {
    const { pinned } = this.input;
    const each = pinned.segments.map((segment) => {
      const inOrder = sql`${segmentRecordsSql(pinned, segment, [...this.used])} order by ${orderColumn(pinned, segment)}`;
      return sql`(select * from (${inOrder}) whole where ${filter} limit ${count})`;
    });
    return sql`(select * from (${join(each, sql` union all `)}) segments order by _place limit ${count}) records`;
  }
}

function isAmong(value: Sql, values: readonly (string | null)[]): Sql {
  const listed = sql`${value} in (${join([null, ...values])})`;
  return values.includes(null) ? sql`(${listed} or ${value} is null)` : listed;
}
