import type { InternalName, PipeAttribute } from '../../../expression/index.js';
import { identifier, join, NOTHING, sql, where, type Sql } from '../../../platform/sql.js';
import { columnType } from '../../../platform/value-type.js';
import { hashSql } from '../../changes/hash-index.js';
import type { Table } from '../../model.js';
import { column } from '../../storage/physical.js';
import { unavailable } from './base.js';
import type { Names } from './columns.js';
import { isInPart, splitKey, type Part } from './part.js';
import { directed, placesOf, type PipeReader } from './pipe-reader.js';
import { staged } from './pipe-stages.js';
import { Rounds } from './rounds.js';

export interface PullPipe {
  readonly reader: PipeReader;
  readonly filter: Sql;
}

/** The pull pipes' records, one pipe after another: `_pipe` (its position), `_source` (the place), and what is asked for. */
export class Pulled {
  /** With an Input Multiplier, the column that numbers its elements. */
  readonly round: Sql[];
  private readonly columns = new Map<string, { name: Sql; values: Sql[] }>();
  private readonly rounds: Sql | undefined;

  constructor(
    readonly pipes: readonly PullPipe[],
    private readonly names: Names,
    rounds: Rounds | null,
    private readonly table: Pick<Table, 'keyTolerances' | 'supersedePipeId'>,
    readonly part?: Part,
  ) {
    this.rounds = rounds?.stored();
    this.round = rounds ? [this.each(() => sql`_round`)] : [];
  }

  /** One column that holds each pipe's own attribute, and null for a pipe that has none among `sources`. */
  column(sources: readonly PipeAttribute[]): Sql {
    const own = this.pipes.map(({ reader }) => {
      const source = sources.find(({ pipeId }) => pipeId === reader.pipe.id);
      return source && reader.given(source.attributeId);
    });
    const type = own.find(Boolean)?.type ?? 'string';
    return this.each((_, position) => own[position]?.sql ?? sql`null::${columnType({ type })}`);
  }

  /** A column with one value for each pipe. */
  each(valueOn: (reader: PipeReader, position: number) => Sql): Sql {
    const values = this.pipes.map(({ reader }, position) => valueOn(reader, position));
    const key = join(values).text;
    const entry = this.columns.get(key) ?? { name: identifier(this.names.next('in')), values };
    this.columns.set(key, entry);
    return entry.name;
  }

  /** The group attributes, paired by position. */
  keys(): Sql[] {
    const [{ reader: first } = unavailable()] = this.pipes;
    return first.pipe.group.map((_, position) =>
      this.each(({ pipe }) => column(pipe.group[position] ?? unavailable())),
    );
  }

  /** A pipe's sort attributes, with their directions. They are null on the other pipes' records. */
  sortKeys(sorted: PipeReader): Sql[] {
    return sorted.sort.map((key) => {
      const { sql: value, type } = sorted.attribute(key.attributeId);
      return directed(
        this.each((reader) => (reader === sorted ? value : sql`null::${columnType({ type })}`)),
        key,
      );
    });
  }

  internal(name: InternalName): Sql {
    return this.each(({ pipe }) => (name === '_pipeName' ? sql`${pipe.name}::text` : sql`_element`));
  }

  reader(pipeId: number): PipeReader {
    return this.pipes.find(({ reader }) => reader.pipe.id === pipeId)?.reader ?? unavailable();
  }

  positionsOf(pipeIds: readonly number[]): number[] {
    return this.pipes.flatMap(({ reader }, position) => (pipeIds.includes(reader.pipe.id) ? [position] : []));
  }

  /** The aggregate over just these pipes' records. */
  among(pipeIds: readonly number[], aggregate: Sql): Sql {
    const positions = this.positionsOf(pipeIds);
    if (positions.length === this.pipes.length) return aggregate;
    return sql`${aggregate} filter (where ${positions.length > 0 ? sql`_pipe in (${join(positions)})` : sql`false`})`;
  }

  placesBefore(position: number): number {
    return this.pipes.slice(0, position).reduce((sum, { reader }) => sum + placesOf(reader.input), 0);
  }

  /** No pipe gives more, in one round. */
  get mostRecords(): number {
    return this.pipes.reduce((sum, { reader }) => sum + reader.input.pinned.records, 0);
  }

  /** What a pipe gives, to be put after `from`. */
  given({ reader, filter }: PullPipe): Sql {
    const wanted = this.part?.by === 'key' ? this.inPart(reader, NOTHING) : [];
    if (!this.rounds) return staged(reader, reader.relation(), filter, [], wanted);
    return staged(reader, sql`${reader.relation()} cross join ${this.rounds} rounds`, filter, Rounds.COLUMNS);
  }

  branches(): Sql[] {
    return this.pipes.map((pull, position) => {
      const place = sql`_place + ${this.placesBefore(position) + 1 - pull.reader.input.pinned.firstVersion}`;
      const values = [...this.columns.values()].map(({ name, values }) => sql`${values[position] ?? null} as ${name}`);
      return sql`select ${join([sql`${position} as _pipe`, sql`${place} as _source`, ...values])}
    from ${this.given(pull)} ${where([...this.narrowing(pull.reader), ...this.inPart(pull.reader, place)])}`;
    });
  }

  relation(): Sql {
    return sql`(${join(this.branches(), sql`\n  union all `)}) pulled`;
  }

  private inPart({ pipe }: PipeReader, place: Sql): Sql[] {
    if (!this.part) return [];
    return [isInPart(this.part.by === 'place' ? place : column(splitKey(pipe).attributeId), this.part)];
  }

  /** A Directed pipe gives only the keys that the others have, of those that must be equal. */
  private narrowing(reader: PipeReader): Sql[] {
    if (reader.pipe.strategy !== 'directed') return [];
    const isExact = (position: number): boolean => Number(this.table.keyTolerances[position] ?? 0) === 0;
    const keyOf = ({ pipe }: PipeReader): Sql[] => [
      ...pipe.group.filter((_, position) => isExact(position)).map(column),
      ...(this.rounds ? [sql`_round`] : []),
    ];
    if (keyOf(reader).length === 0) return [];
    const wanted = (selected: (key: Sql[]) => Sql): Sql =>
      join(
        this.pipes
          .filter((other) => other.reader.pipe.strategy !== 'directed')
          .map((other) => sql`select ${selected(keyOf(other.reader))} from ${this.given(other)}`),
        sql` union all `,
      );
    if (reader.pipe.id === this.table.supersedePipeId) {
      // Its nulls match, and as arrays they do. An Integer has two SQL types, which arrays cannot mix.
      const types = reader.pipe.group.map((id) => reader.attribute(id).type).filter((_, position) => isExact(position));
      const arrays = (key: Sql[]): Sql =>
        join(
          key.map((value, position) =>
            types[position] === 'integer' ? sql`array[${value}::numeric]` : sql`array[${value}]`,
          ),
        );
      return [sql`(${arrays(keyOf(reader))}) in (${wanted(arrays)})`];
    }
    const hash = (key: Sql[]): Sql => hashSql(key.slice(0, 1));
    const seek = reader.input.seeks ? [sql`${hash(keyOf(reader))} = any (array(${wanted(hash)}))`] : [];
    return [...seek, sql`(${join(keyOf(reader))}) in (${wanted(join)})`];
  }
}
