import { identifier, join, sql, type Sql } from '../../platform/sql.js';
import type { Chain, ValueNode } from '../checked.js';
import { sqlType, type Type } from '../types.js';
import type { VariableTypes } from '../variables.js';
import type { Emitter } from './emitter.js';
import { whereReached } from './loop.js';
import { Pass } from './pass.js';
import { Routine } from './routine.js';
import { sqlTypeOf, type Value } from './value.js';
import { packed, unpacked, Variables } from './variables.js';

const STATE = identifier('_state');

/** For a binding that the checker lets an expression use only where its place has it. */
export function needed<T>(binding: T | undefined): T {
  if (binding === undefined) throw new Error('The checker let through something that this place does not have');
  return binding;
}

/**
 * Computes values that the next record needs. They are the state of an aggregate that runs as a window function, and
 * whose step is a generated function.
 */
export class Fold {
  readonly emitter: Emitter;
  readonly routine: Routine;
  private readonly pass: Pass;
  private readonly slots = new Map<string, { before: Value; after: Value }>();

  constructor(private readonly outer: Emitter) {
    const routine = (this.routine = new Routine(outer));
    const { variables } = outer;
    this.pass = new Pass(routine, [], [], undefined);
    this.emitter = outer.inside(
      this.pass,
      new Variables(variables.reads, (key, type) => routine.bring(variables.read(key, type, outer))),
    );
  }

  /** What was kept under this name for the record before. Null on the first. */
  previous(name: string, like: Omit<Value, 'sql'>): Value {
    const slot = this.slots.get(name) ?? { before: this.routine.declare(like), after: this.routine.declare(like) };
    this.slots.set(name, slot);
    return slot.before;
  }

  keep(name: string, value: Value): Value {
    this.previous(name, value);
    const { after } = needed(this.slots.get(name));
    this.pass.statements.push(sql`${after.sql} := ${value.sql};`);
    return after;
  }

  /** Adds it to the statement, hands on the `assigned` variables, and gives each kept value as the statement sees it. */
  close(assigned: VariableTypes, partition: readonly Sql[]): Map<string, Value> {
    const { outer, emitter, routine } = this;
    const handedOn = Object.entries(assigned).filter(([key]) => outer.variables.reads.includes(key));
    for (const [key, type] of handedOn) this.keep(key, packed(emitter.variables.read(key, type, emitter)));
    const carrying = needed(outer.bindings.carrying);
    const slots = [...this.slots.values()];
    const [only] = slots.length === 1 ? slots : [];
    const fields = slots.map(({ after }) => sql`${after.sql} ${sqlTypeOf(after)}`);
    const stateType = only ? sqlTypeOf(only.after) : carrying.create('type', sql`as (${join(fields)})`);
    const fieldOf = (state: Sql, { sql: name }: Value): Sql => (only ? state : sql`(${state}).${name}`);
    const statements = [
      ...slots.map(({ before, after }) => sql`${before.sql} := ${fieldOf(STATE, after)};`),
      whereReached(outer, routine, join(this.pass.statements, sql`\n`)),
      sql`return ${only?.after.sql ?? sql`row(${join(slots.map(({ after }) => after.sql))})::${stateType}`};`,
    ];
    // An aggregate needs an argument.
    routine.bringValue({ sql: sql`true`, type: 'trueFalse' });
    const parameters = join(routine.signature());
    const step = routine.create(
      sql`(${STATE} ${stateType}, ${parameters}) returns ${stateType}`,
      join(statements, sql`\n`),
    );
    const aggregate = carrying.create('aggregate', sql`(${parameters}) (sfunc = ${step}, stype = ${stateType})`);
    const args = routine.arguments().map((argument) => outer.bindings.define(argument));
    const state = carrying.running(sql`${aggregate}(${join(args)})`, partition);
    const kept = new Map(
      [...this.slots].map(([name, { after }]) => [name, { ...after, sql: sql`(${fieldOf(state, after)})` }]),
    );
    for (const [key] of handedOn) outer.variables.assign(key, unpacked(needed(kept.get(key))), outer);
    return kept;
  }
}

/** It needs no generated function: PostgreSQL's own `sum` skips nulls as `+` does. */
export function runningSum(emitter: Emitter, operand: ValueNode, type: Type, chain: Chain): Value {
  const value = emitter.value(operand).sql;
  // A fence would keep the sort from running in parallel, but the search for a failure needs one.
  const term = emitter.bindings.rehearses ? emitter.bindings.define(value) : value;
  return {
    sql: sql`(${needed(emitter.bindings.carrying).running(sql`sum(${term})`, chain)})::${sqlType(type)}`,
    type,
    varies: true,
  };
}
