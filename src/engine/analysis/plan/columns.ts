import { identifier, sql, type Sql } from '../../../platform/sql.js';

/** `in` and `set` are the columns of a table type's own relation; the others are those of the layers over it. */
type Prefix = 'in' | 'set' | 'value' | 'found';

const TEXT_OR_NAME = /'[^']*'|"(\w+)"/g;

/** Hands out column names that are unique within one statement. A subquery with layers of its own has a `family`. */
export class Names {
  private count = 0;

  constructor(private readonly family = '') {}

  next(prefix: Prefix): string {
    this.count += 1;
    return `${this.family}${prefix}${this.count}`;
  }

  isOfBase(name: string): boolean {
    return this.family === '' && /^(in|set)\d/.test(name);
  }

  /** The quoted names in some SQL, outside its text literals. */
  within(value: Sql): string[] {
    return [...value.text.matchAll(TEXT_OR_NAME)].flatMap(([, name]) => name ?? []);
  }
}

/** The select list of one relation. It grows as expressions ask for values, and holds each value once. */
export class Columns {
  readonly names: string[] = [];
  readonly selected: Sql[] = [];
  private readonly byValue = new Map<string, Sql>();

  constructor(
    private readonly source: Names,
    private readonly prefix: Prefix,
  ) {}

  add(value: Sql): Sql {
    const name = this.byValue.get(value.text) ?? this.addAgain(value);
    this.byValue.set(value.text, name);
    return name;
  }

  /** For a value that differs each time that it is computed. */
  addAgain(value: Sql): Sql {
    const name = this.source.next(this.prefix);
    this.names.push(name);
    this.selected.push(sql`${value} as ${identifier(name)}`);
    return identifier(name);
  }

  mentionedIn(value: Sql): boolean {
    return this.source.within(value).some((name) => this.names.includes(name));
  }
}
