import { identifier, join, sql, type Sql } from '../../../platform/sql.js';
import { Columns, type Names } from './columns.js';

/** Writes a relation over the one below it. It is called last, once every expression has asked for its columns. */
export type Layer = (below: Sql) => Sql;

const PLAIN_COLUMN = /^"\w+"$/;

/** A statement as a stack of relations, each with all the columns of the one below and some more. */
export class Layers {
  private readonly layers: Layer[] = [];
  private open: Columns | null = null;

  constructor(private readonly names: Names) {}

  add(layer: Layer): void {
    this.layers.push(layer);
    this.open = null;
  }

  /** `offset 0` stops PostgreSQL from copying the value into each place that uses it, which can grow exponentially. */
  define(value: Sql): Sql {
    if (PLAIN_COLUMN.test(value.text)) return value;
    if (this.open && !this.open.mentionedIn(value)) return this.open.add(value);
    const columns = new Columns(this.names, 'value');
    this.add((below) => sql`select *, ${join(columns.selected)} from ${below} offset 0`);
    this.open = columns;
    return columns.add(value);
  }

  write(base: () => Sql, top: Layer): Sql {
    const name = (level: number): Sql => identifier(`layer${level}`);
    const relations = [base(), ...this.layers.map((layer, level) => layer(name(level)))];
    const definitions = relations.map((relation, level) => sql`${name(level)} as (\n  ${relation}\n)`);
    return sql`with ${join(definitions)}\n${top(name(this.layers.length))}`;
  }
}
