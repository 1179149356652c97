import type { TypedSql } from '../../../expression/index.js';
import { join, sql, type Sql } from '../../../platform/sql.js';
import type { ScalarType } from '../../../platform/value-type.js';
import { filterSql } from '../../filter/filter-sql.js';
import type { Condition } from '../../filter/filter.js';
import { byId, type Attribute, type Pipe, type SortKey } from '../../model.js';
import { column } from '../../storage/physical.js';
import { recordsSql, type Pin } from '../../storage/pin.js';

/** A pipe with the records that it reads in this run. */
export interface PipeInput {
  readonly pipe: Pipe;
  readonly pinned: Pin;
  readonly attributes: readonly Attribute[];
}

/** How many places a pipe's records take up when the pull pipes' versions are laid end to end. */
export function placesOf({ pinned }: PipeInput): number {
  return pinned.lastVersion - pinned.firstVersion + 1;
}

export function direction({ descending }: SortKey): Sql {
  return descending ? sql`desc nulls last` : sql`asc`;
}

/** A pipe's records as a relation with `_version` and just the attributes that have been asked for. */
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
    return join([...groups, ...sorts, sql`_version`]);
  }

  /** Call it after the last attribute has been asked for. */
  relation(): Sql {
    return sql`(${recordsSql(this.input.pinned, [...this.used])}) records`;
  }
}
