import { identifier, sql, type Sql } from '../../../platform/sql.js';

/** Hands out column and relation names that are unique within one statement. */
export class Names {
  private count = 0;

  next(prefix: string): Sql {
    this.count += 1;
    return identifier(`${prefix}${this.count}`);
  }
}

/** The select list of one relation. It grows as expressions ask for values, and holds each value once. */
export class Columns {
  private readonly entries = new Map<string, { name: Sql; value: Sql }>();

  constructor(
    private readonly names: Names,
    private readonly prefix: string,
  ) {}

  add(value: Sql): Sql {
    const entry = this.entries.get(value.text) ?? { name: this.names.next(this.prefix), value };
    this.entries.set(value.text, entry);
    return entry.name;
  }

  get selected(): Sql[] {
    return [...this.entries.values()].map(({ name, value }) => sql`${value} as ${name}`);
  }

  /** Whether `value` may depend on one of these. Text that only looks like a name costs a layer, no more. */
  mentionedIn(value: Sql): boolean {
    return [...this.entries.values()].some(({ name }) => value.text.includes(name.text));
  }
}
