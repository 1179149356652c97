import { identifier, join, NOTHING, sql, type Sql } from '../../../platform/sql.js';
import { carry } from './carrying.js';
import { clause, over } from './clauses.js';
import { Columns, type Names } from './columns.js';

/**
 * Writes a relation over the one below it, with the `passed` columns of that one and its own. It is called last, once
 * every expression has asked for its columns.
 */
export type Layer = (below: Sql, passed: Sql) => Sql;

/**
 * While planning, PostgreSQL copies a subquery once for each one around it, which made a chain of 200 take seconds.
 * It plans a materialized relation apart.
 */
const MAX_NESTED = 12;

const isDeep = (level: number): boolean => level > 0 && level % MAX_NESTED === 0;

/** The name in `("value1")."field"`. */
const ROW_COLUMN = /(?<=")\w+(?="\)\.")/g;
const PLAIN_COLUMN = /^\(*"\w+"\)*$/;

/** A statement as a stack of relations. Each adds some columns, and passes on only those that are read above it. */
export class Layers {
  private readonly layers: { write: Layer; columns: Columns | null; readsTwice?: boolean }[] = [];
  /** The sort keys that put the rows in the records' order. */
  order: readonly Sql[] = [sql`_position`];
  /** No row of the base has been repeated or dropped. */
  hasBaseRows = true;
  /** Rows hand values to one another through a table. */
  sharesStore = false;
  private readonly partitions: (readonly Sql[])[] = [];
  private open: Columns | null = null;
  private openWindows: Columns | null = null;
  private isInOrder = false;
  private hasEffects = false;

  /** `keepsOrder` says what is done in the order of the records. */
  constructor(
    private readonly names: Names,
    private readonly keepsOrder: 'nothing' | 'effects' | 'everything' = 'nothing',
  ) {}

  /** Adds a join, after which the records may come in any order. */
  join(write: Layer, columns: Columns, readsTwice: boolean): void {
    this.push({ write, columns, readsTwice });
    this.isInOrder = false;
  }

  /** Says that the last layer repeats rows, which `ordinal` puts in order. */
  multiplied(ordinal: Sql): void {
    this.order = [...this.order, ordinal];
    this.hasBaseRows = false;
  }

  /** Repeats each row for each of an array's elements, and gives the element. */
  unnest(array: Sql): Sql {
    const [whole, columns] = [this.define(array), new Columns(this.names, 'value')];
    const element = columns.add(sql`unnest(${whole})`);
    this.push({ write: fenced(columns), columns });
    this.multiplied(columns.add(sql`generate_series(1, cardinality(${whole}))`));
    return element;
  }

  filter(test: Sql): void {
    const kept = this.condition(test);
    this.push({ write: (below, passed) => sql`select ${passed} from ${below} where ${kept}`, columns: null });
    this.hasBaseRows = false;
  }

  /** A window function over the rows in the records' order. Afterwards they may come in any order. */
  window(call: Sql, partition: readonly Sql[], frame?: Sql): Sql {
    const value = sql`${call} ${over(partition, this.order, frame)}`;
    this.partitions.push(partition);
    if (!this.openWindows || this.openWindows.mentionedIn(value)) {
      const columns = new Columns(this.names, 'value');
      this.push({ write: fenced(columns), columns });
      this.openWindows = columns;
      this.isInOrder = false;
    }
    return this.openWindows.add(value);
  }

  get hasWindows(): boolean {
    return this.partitions.length > 0;
  }

  /** Whether no row's values depend on a row of another set. Without a `partition`, each row is a set. */
  keepsWithin(partition: readonly Sql[]): boolean {
    const isWithin = (window: readonly Sql[]): boolean =>
      partition.length > 0 && partition.every(({ text }) => window.some((each) => each.text === text));
    return !this.sharesStore && this.partitions.every(isWithin);
  }

  /** The columns of the base and of the layers so far that some SQL reads. */
  readIn(value: Sql): Sql[] {
    const isOwn = (name: string): boolean =>
      this.names.isOfBase(name) || this.layers.some(({ columns }) => columns?.names.includes(name));
    return [...new Set(this.names.within(value))].filter(isOwn).map((name) => identifier(name));
  }

  /** A value that belongs to no record, with whatever layers it has asked for. */
  subquery(value: Sql): Sql {
    return sql`(${this.write(sql`select 1 as _position, 0 as _source`, (below) => sql`select ${value} from ${below}`)})`;
  }

  get isEmpty(): boolean {
    return this.layers.length === 0;
  }

  /** `offset 0` stops PostgreSQL from copying the value into each place that uses it, which can grow exponentially. */
  define(value: Sql): Sql {
    return PLAIN_COLUMN.test(value.text) ? value : this.columnsFor(value).add(value);
  }

  /** PostgreSQL computes a volatile column behind a fence even if nothing reads it. */
  perform(value: Sql): Sql {
    if (this.keepsOrder === 'effects') this.putInOrder();
    return this.note(value);
  }

  /** As `perform`, for an effect that may take place in any order. */
  note(value: Sql): Sql {
    this.hasEffects = true;
    return this.columnsFor(value).addAgain(value);
  }

  /** For the statement's `where`. Were it the same for all records and false, PostgreSQL would skip their effects. */
  condition(test: Sql): Sql {
    return this.hasEffects && test.text !== 'true' ? this.define(test) : test;
  }

  /** With `isPlainScan`, reading the base twice is quicker than storing it. */
  write(base: Sql, top: (below: Sql) => Sql, isPlainScan = false): Sql {
    const { passed, last } = this.carried(top(NOTHING));
    const definitions: Sql[] = [];
    const named = (relation: Sql, how: Sql): Sql => {
      const name = identifier(`layer${definitions.length}`);
      definitions.push(sql`${name} as ${how} (\n  ${relation}\n)`);
      return name;
    };
    // Only where it must be: PostgreSQL stores every row of a named relation that has an effect.
    const highest = this.layers.reduce((below, { write, readsTwice }, level) => {
      const how = level === 0 && isPlainScan ? sql`not materialized` : sql`materialized`;
      return write(isDeep(level) || readsTwice ? named(below, how) : sql`(${below}) below`, passed[level] ?? NOTHING);
    }, base);
    return sql`${clause(sql`with`, definitions)}\n${top(sql`(select ${last} from (${highest}) below) below`)}`;
  }

  private carried(top: Sql): ReturnType<typeof carry> {
    const own = new Set(this.layers.flatMap(({ columns }) => columns?.names ?? []));
    const readBy = (relation: Sql): string[] =>
      this.names.within(relation).filter((name) => own.has(name) || this.names.isOfBase(name));
    const traffic = this.layers.map(({ write, columns }, level) => ({
      reads: readBy(write(NOTHING, NOTHING)),
      adds: columns?.names ?? [],
      packs: isDeep(level + 1),
    }));
    const rows = new Set(top.text.match(ROW_COLUMN));
    return carry(traffic, new Set(readBy(top)), (name) => rows.has(name));
  }

  private putInOrder(): void {
    if (this.isInOrder) return;
    const order = join(this.order);
    this.push({
      write: (below, passed) => sql`select ${passed} from ${below} order by ${order} offset 0`,
      columns: null,
    });
    this.isInOrder = true;
  }

  private columnsFor(value: Sql): Columns {
    if (this.keepsOrder === 'everything') this.putInOrder();
    if (this.open && !this.open.mentionedIn(value)) return this.open;
    const columns = new Columns(this.names, 'value');
    this.push({ write: fenced(columns), columns });
    this.open = columns;
    return columns;
  }

  private push(layer: (typeof this.layers)[number]): void {
    this.layers.push(layer);
    this.open = this.openWindows = null;
  }
}

function fenced(columns: Columns): Layer {
  return (below, passed) => sql`select ${passed}, ${join(columns.selected)} from ${below} offset 0`;
}
