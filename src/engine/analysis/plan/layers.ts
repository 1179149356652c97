import { identifier, join, NOTHING, sql, type Sql } from '../../../platform/sql.js';
import { carry } from './carrying.js';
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
const PLAIN_COLUMN = /^"\w+"$/;

/** A statement as a stack of relations. Each adds some columns, and passes on only those that are read above it. */
export class Layers {
  private readonly layers: { write: Layer; columns: Columns | null; isJoin?: true }[] = [];
  private open: Columns | null = null;
  private isInOrder = false;
  private hasEffects = false;

  /** With `keepsOrder`, effects take place in the order of the records. */
  constructor(
    private readonly names: Names,
    private readonly keepsOrder = false,
  ) {}

  /** Adds a join, after which the records may come in any order. */
  join(write: Layer, columns: Columns): void {
    this.layers.push({ write, columns, isJoin: true });
    this.open = null;
    this.isInOrder = false;
  }

  /** `offset 0` stops PostgreSQL from copying the value into each place that uses it, which can grow exponentially. */
  define(value: Sql): Sql {
    return PLAIN_COLUMN.test(value.text) ? value : this.columnsFor(value).add(value);
  }

  /** PostgreSQL computes a volatile column behind a fence even if nothing reads it. */
  perform(value: Sql): Sql {
    if (this.keepsOrder && !this.isInOrder) {
      const write: Layer = (below, passed) => sql`select ${passed} from ${below} order by _position offset 0`;
      this.layers.push({ write, columns: null });
      this.open = null;
      this.isInOrder = true;
    }
    this.hasEffects = true;
    return this.columnsFor(value).addAgain(value);
  }

  /** For the statement's `where`. Were it the same for all records and false, PostgreSQL would skip their effects. */
  condition(test: Sql): Sql {
    return this.hasEffects ? this.define(test) : test;
  }

  write(base: Sql, top: (below: Sql) => Sql): Sql {
    const { passed, last } = this.carried(top(NOTHING));
    const definitions: Sql[] = [];
    const named = (relation: Sql, how: Sql): Sql => {
      const name = identifier(`layer${definitions.length}`);
      definitions.push(sql`${name} as ${how} (\n  ${relation}\n)`);
      return name;
    };
    const highest = this.layers.reduce((below, { write, isJoin }, level) => {
      // A join may read the relation below it twice.
      const from =
        isDeep(level) || isJoin ? named(below, isDeep(level) ? sql`materialized` : NOTHING) : sql`(${below}) below`;
      return write(from, passed[level] ?? NOTHING);
    }, base);
    const statement = top(named(sql`select ${last} from (${highest}) below`, NOTHING));
    return sql`with ${join(definitions)}\n${statement}`;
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

  private columnsFor(value: Sql): Columns {
    if (this.open && !this.open.mentionedIn(value)) return this.open;
    const columns = new Columns(this.names, 'value');
    this.layers.push({
      write: (below, passed) => sql`select ${passed}, ${join(columns.selected)} from ${below} offset 0`,
      columns,
    });
    this.open = columns;
    return columns;
  }
}
