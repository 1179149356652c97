import { identifier, join, sql, type Sql } from '../../../platform/sql.js';
import { unavailable, type Base } from './base.js';
import { Columns, type Names } from './columns.js';
import type { Routines } from './routines.js';

/** The Input Multiplier's elements, as a relation of `_round` and `_element`. */
export class Rounds {
  static readonly COLUMNS = [sql`_round`, sql`_element`];
  private readonly operands: Sql[] = [];
  private table: Sql | undefined;

  constructor(
    private readonly list: Sql,
    private readonly routines: Routines,
  ) {}

  /** A value that depends on `_element`. As a column it is computed once a round, and a filter can hash on it. */
  operand(value: Sql): Sql {
    const name = identifier(`_operand${this.operands.length}`);
    this.operands.push(sql`${value} as ${name}`);
    return name;
  }

  /** For pipes to join. It is stored, so that the list is computed once however many they are. */
  stored(): Sql {
    const selected = (): Sql => join([...Rounds.COLUMNS, ...this.operands]);
    return (this.table ??= this.routines.temporary(
      'table',
      (name) => sql`as select ${selected()} from ${this.relation()}; analyze ${name}`,
    ));
  }

  relation(): Sql {
    return sql`unnest(${this.list}) with ordinality as rounds (_element, _round)`;
  }
}

/** With no pull pipe, one record for each element. */
export function roundsBase(rounds: Rounds, names: Names): Base {
  const columns = new Columns(names, 'in');
  return {
    hasSource: false,
    partition: [],
    relation: () =>
      sql`select ${join([sql`_round as _position, _round as _source`, ...columns.selected])} from ${rounds.relation()}`,
    internal: () => columns.add(sql`_element`),
    value: unavailable,
    list: unavailable,
    recordCount: unavailable,
    key: unavailable,
    setCount: unavailable,
  };
}
