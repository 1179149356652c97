import { sql, type Sql } from '../../platform/sql.js';
import type { Bindings } from '../bindings.js';
import type { CheckedExpression } from '../checked.js';
import type { ScopeAttribute } from '../scope.js';
import { typeOf } from '../types.js';
import type { VariableTypes } from '../variables.js';
import { emitWith } from './emit.js';
import { Emitter } from './emitter.js';
import { Fold } from './fold.js';
import type { Place } from './place.js';
import type { Variables } from './variables.js';

/** Some of a record's expressions, computed together because the next record needs their values. */
export class RecordFold {
  private readonly fold: Fold;
  private assigned: VariableTypes = {};

  /** `awaited` are the attributes whose previous values are read before their own have been computed. */
  constructor(bindings: Bindings, variables: Variables, awaited: readonly ScopeAttribute[]) {
    const fold = (this.fold = new Fold(new Emitter(bindings, variables)));
    for (const attribute of awaited) {
      fold.routine.held.set(`previous ${attribute.id}`, fold.previous(`${attribute.id}`, { type: typeOf(attribute) }));
    }
  }

  get place(): Place {
    return this.fold.emitter.place();
  }

  /** A condition's `result` is of type TrueFalse. */
  add(expression: CheckedExpression, result: ScopeAttribute): void {
    const { fold } = this;
    this.hold(result, emitWith(fold.emitter, expression));
    for (const event of expression.events) {
      const type = 'assigns' in event ? expression.variables[event.assigns] : undefined;
      if ('assigns' in event && type) this.assigned = { ...this.assigned, [event.assigns]: type };
    }
  }

  /** For an attribute that the statement computes by itself. */
  bring(result: ScopeAttribute, value: Sql): void {
    this.hold(result, this.fold.routine.bringValue({ sql: value, type: typeOf(result) }).sql);
  }

  /** `effect` is given a value of the statement. */
  perform(value: Sql, effect: (value: Sql) => Sql): void {
    this.place.perform(effect(this.fold.routine.bringValue({ sql: sql`(${value})`, type: 'integer' }).sql));
  }

  /** Gives each result by its id. */
  close(partition: readonly Sql[]): (id: number) => Sql | undefined {
    const kept = this.fold.close(this.assigned, partition);
    return (id) => kept.get(`${id}`)?.sql;
  }

  private hold(result: ScopeAttribute, value: Sql): void {
    const { fold } = this;
    const like = { type: typeOf(result) };
    fold.routine.held.set(`previous ${result.id}`, fold.previous(`${result.id}`, like));
    fold.routine.held.set(`out ${result.id}`, fold.keep(`${result.id}`, { ...like, sql: value }));
  }
}
