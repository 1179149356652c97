import { join, NOTHING, sql, type Sql } from '../../platform/sql.js';
import type { Emitter } from './emitter.js';
import type { Routine } from './routine.js';
import type { Value } from './value.js';
import { packed, type HeldType } from './variables.js';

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
    const changes = this.carried
      .map(({ key, type, local }) => ({ local, value: packed(emitter.variables.read(key, type, emitter)).sql }))
      .filter(({ local, value }) => value.text !== local.sql.text);
    const [first, last]: [Sql[], Sql[]] = [[], []];
    for (const { local, value } of changes) {
      const isNeeded = changes.some((other) => other.local !== local && other.value.text.includes(local.sql.text));
      const target = isNeeded ? this.routine.declare(local).sql : local.sql;
      first.push(sql`${target} := ${value};`);
      if (isNeeded) last.push(sql`${local.sql} := ${target};`);
    }
    return join([...first, ...last], sql` `);
  }
}
