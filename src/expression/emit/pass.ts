import { join, NOTHING, sql, type Sql } from '../../platform/sql.js';
import type { Emitter } from './emitter.js';
import type { Routine } from './routine.js';
import type { Value } from './value.js';
import { packed, unpacked, type HeldType } from './variables.js';

/** A variable that lives from one pass to the next, and the local that holds it. */
export interface Carried {
  readonly key: string;
  readonly type: HeldType;
  readonly local: Value;
}

/** The statements of one pass of a loop. Carried locals change only as it ends, so its expressions can stay inline. */
export class Pass {
  readonly statements: Sql[] = [];

  constructor(
    readonly routine: Routine,
    /** The variables of this loop and of those around it. */
    readonly loopKeys: readonly string[],
    private readonly carried: readonly Carried[],
    /** The local that gathers each pass's value, if any does. */
    private readonly result: Value | undefined,
  ) {}

  define(value: Value): Sql {
    const local = this.routine.declare(value).sql;
    this.statements.push(sql`${local} := ${value.sql};`);
    return local;
  }

  /** Adds statements for the records that reach the emitter's place. */
  add(emitter: Emitter, statements: Sql): void {
    const reached = emitter.branch?.reached();
    this.statements.push(reached ? sql`if (${reached}) then ${statements} end if;` : statements);
  }

  jump(emitter: Emitter, to: 'break' | 'continue'): void {
    const forget = this.result ? sql`${this.result.sql} := null;` : NOTHING;
    this.add(emitter, sql`${this.carry(emitter)} ${to === 'break' ? sql`${forget} exit;` : sql`continue;`}`);
  }

  /** Stores the variables as if all at once: a local that another's new value needs is stored last. */
  carry(emitter: Emitter): Sql {
    const changes = this.carried.map(({ key, type, local }) => {
      const choices = emitter.variables
        .alternatives(key, type, emitter)
        .map(({ branch, held }) => ({ when: branch?.reached() ?? sql`true`, value: packed(held) }));
      return { local, choices, text: join(choices.flatMap(({ when, value }) => [when, value.sql])).text };
    });
    const [first, last]: [Sql[], Sql[]] = [[], []];
    for (const { local, choices } of changes) {
      const isNeeded = changes.some((other) => other.local !== local && other.text.includes(local.sql.text));
      const target = isNeeded ? this.routine.declare(local) : local;
      first.push(store(target, choices));
      if (isNeeded) last.push(sql`${local.sql} := ${target.sql};`);
    }
    return join([...first, ...last], sql` `);
  }
}

/** By `if`, not `case`: PostgreSQL appends to an array in place only in a plain `list := array_append(list, …)`. */
function store(local: Value, choices: readonly { when: Sql; value: Value }[]): Sql {
  const unchanged = packed(unpacked(local)).sql.text;
  const assignment = ({ sql: value }: Value): Sql =>
    value.text === unchanged ? sql`null;` : sql`${local.sql} := ${value};`;
  const [only] = choices;
  if (only && choices.length === 1) return assignment(only.value);
  return sql`if ${join(
    choices.map(({ when, value }) => sql`(${when}) then ${assignment(value)}`),
    sql` elsif `,
  )} end if;`;
}
