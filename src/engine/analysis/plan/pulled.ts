import type { PipeAttribute } from '../../../expression/scope.js';
import { identifier, join, sql, type Sql } from '../../../platform/sql.js';
import { columnType } from '../../../platform/value-type.js';
import type { Names } from './columns.js';
import { placesOf, type PipeReader } from './pipe-reader.js';

export interface PullPipe {
  readonly reader: PipeReader;
  readonly filter: Sql;
}

/** The pull pipes' records, one pipe after another: `_pipe` (its position), `_source` (the place), and what is asked for. */
export class Pulled {
  private readonly columns = new Map<string, { name: Sql; values: Sql[] }>();

  constructor(
    readonly pipes: readonly PullPipe[],
    private readonly names: Names,
  ) {}

  /** One column that holds each pipe's own attribute, and null for a pipe that has none among `sources`. */
  column(sources: readonly PipeAttribute[]): Sql {
    const own = this.pipes.map(({ reader }) => {
      const source = sources.find(({ pipeId }) => pipeId === reader.pipe.id);
      return source && reader.attribute(source.attributeId);
    });
    const type = own.find(Boolean)?.type ?? 'string';
    return this.add(own.map((value) => value?.sql ?? sql`null::${columnType({ type })}`));
  }

  /** A column with one value for each pipe, in the pipes' order. */
  add(values: Sql[]): Sql {
    const key = join(values).text;
    const entry = this.columns.get(key) ?? { name: identifier(this.names.next('in')), values };
    this.columns.set(key, entry);
    return entry.name;
  }

  /** True on the records of these pipes. */
  isFrom(pipeIds: readonly number[]): Sql {
    const positions = this.pipes.flatMap(({ reader }, position) =>
      pipeIds.includes(reader.pipe.id) ? [position] : [],
    );
    return positions.length === this.pipes.length ? sql`true` : sql`_pipe in (${join(positions)})`;
  }

  placesBefore(position: number): number {
    return this.pipes.slice(0, position).reduce((sum, { reader }) => sum + placesOf(reader.input), 0);
  }

  relation(): Sql {
    const branches = this.pipes.map(({ reader, filter }, position) => {
      const place = sql`_place + ${this.placesBefore(position) + 1 - reader.input.pinned.firstVersion}`;
      const values = [...this.columns.values()].map(({ name, values }) => sql`${values[position] ?? null} as ${name}`);
      return sql`select ${join([sql`${position} as _pipe`, sql`${place} as _source`, ...values])} from ${reader.relation()} where ${filter}`;
    });
    return sql`(${join(branches, sql`\n  union all `)}) pulled`;
  }
}
