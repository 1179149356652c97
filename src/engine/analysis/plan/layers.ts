import { identifier, join, sql, type Sql } from '../../../platform/sql.js';
import { Columns, type Names } from './columns.js';

/**
 * Writes a relation over the one below it, with the `passed` columns of that one and its own. It is called last, once
 * every expression has asked for its columns.
 */
export type Layer = (below: Sql, passed: Sql) => Sql;

const PLAIN_COLUMN = /^"\w+"$/;

/** A statement as a stack of relations. Each adds some columns, and passes on only those that are read above it. */
export class Layers {
  private readonly layers: { write: Layer; columns: Columns | null }[] = [];
  private open: Columns | null = null;
  private isInOrder = false;

  /** With `keepsOrder`, effects take place in the order of the records. */
  constructor(
    private readonly names: Names,
    private readonly keepsOrder = false,
  ) {}

  /** Adds a join, after which the records may come in any order. */
  join(write: Layer, columns: Columns): void {
    this.layers.push({ write, columns });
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
    return this.columnsFor(value).addAgain(value);
  }

  write(base: Sql, top: (below: Sql) => Sql): Sql {
    const name = (level: number): Sql => identifier(`layer${level}`);
    const last = top(name(this.layers.length));
    const own = new Set(this.layers.flatMap(({ columns }) => columns?.names ?? []));
    const needed = new Set<string>();
    const note = (relation: Sql): void => {
      for (const each of this.names.within(relation)) if (own.has(each) || this.names.isOfBase(each)) needed.add(each);
    };
    note(last);
    const relations: Sql[] = [];
    for (const [level, { write, columns }] of [...this.layers.entries()].reverse()) {
      for (const each of columns?.names ?? []) needed.delete(each);
      const passed = [...needed].map((each) => identifier(each));
      relations.unshift(write(name(level), join([sql`_position, _source`, ...passed])));
      note(write(name(level), sql`_position`));
      for (const each of columns?.names ?? []) needed.delete(each);
    }
    const definitions = [base, ...relations].map((relation, level) => sql`${name(level)} as (\n  ${relation}\n)`);
    return sql`with ${join(definitions)}\n${last}`;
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
