import type { TypedSql } from '../../../expression/index.js';
import { join, sql, type Sql } from '../../../platform/sql.js';
import type { ScalarType } from '../../../platform/value-type.js';
import { filterSql } from '../../filter/filter-sql.js';
import type { Condition } from '../../filter/filter.js';
import { byId, type Attribute, type Pipe, type SortKey } from '../../model.js';
import { column } from '../../storage/physical.js';
import type { Pin } from '../../storage/pin.js';
import { orderColumn, recordsAtSql, recordsSql, segmentRecordsSql } from '../../storage/records.js';

/** A few records by their version numbers, or every record whose group attributes have one of these values each. */
export type Sample =
  { readonly versions: readonly number[] } | { readonly keys: readonly (readonly (string | null)[])[] };

/** A pipe with the records that it reads in this run. */
export interface PipeInput {
  readonly pipe: Pipe;
  readonly pinned: Pin;
  readonly attributes: readonly Attribute[];
  /** For an In Memory source, whose own pin is empty: what its pipes read. */
  readonly feeds?: readonly PipeInput[];
  readonly sample?: Sample;
}

/** How many places a pipe's records take up when the pull pipes' versions are laid end to end. */
export function placesOf({ pinned }: PipeInput): number {
  return pinned.lastVersion - pinned.firstVersion + 1;
}

export function direction({ descending }: SortKey): Sql {
  return descending ? sql`desc nulls last` : sql`asc`;
}

/** A pipe's records as a relation with `_place` and just the attributes that have been asked for. */
export class PipeReader {
  readonly pipe: Pipe;
  private readonly used = new Set<Attribute>();

  constructor(readonly input: PipeInput) {
    this.pipe = input.pipe;
  }

  attribute(attributeId: number): { sql: Sql; type: ScalarType } {
    const attribute = byId(this.input.attributes, attributeId);
    this.used.add(attribute);
    return { sql: column(attributeId), type: attribute.type };
  }

  filter(expression: (condition: Condition) => TypedSql): Sql {
    return filterSql(this.pipe.filter, { attribute: (id) => this.attribute(id), expression });
  }

  /** Group attributes, then sort attributes. Ties keep the source's order. */
  order(): Sql {
    const groups = this.pipe.group.map((id) => this.attribute(id).sql);
    const sorts = this.pipe.sort.map((key) => sql`${this.attribute(key.attributeId).sql} ${direction(key)}`);
    return join([...groups, ...sorts, sql`_place`]);
  }

  /** Call it after the last attribute has been asked for. */
  relation(): Sql {
    const { pinned, sample } = this.input;
    const narrowing =
      sample && 'keys' in sample
        ? this.pipe.group.map((id, index) =>
            this.isAmong(
              id,
              sample.keys.map((key) => key[index] ?? null),
            ),
          )
        : [];
    const used = [...this.used];
    if (!sample) return sql`(${recordsSql(pinned, used)}) records`;
    if ('keys' in sample) {
      return sql`(select * from (${recordsSql(pinned, used)}) whole where ${join([true, ...narrowing], sql` and `)}) records`;
    }
    return sql`(${recordsAtSql(pinned, used, sample.versions)}) records`;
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

  private isAmong(attributeId: number, values: readonly (string | null)[]): Sql {
    const value = this.attribute(attributeId).sql;
    const listed = sql`${value} in (${join([null, ...values])})`;
    return values.includes(null) ? sql`(${listed} or ${value} is null)` : listed;
  }
}
