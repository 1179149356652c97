import { sql, type Sql } from '../../platform/sql.js';
import type { Bindings } from '../bindings.js';
import { typesOf, type ListNode, type Step, type ValueNode } from '../checked.js';
import { commonType, type Type } from '../types.js';
import { convert } from './conversion.js';
import { arrayList, arrayOf, type List } from './list.js';
import { emitList, emitStep, emitValue } from './nodes.js';
import type { Pass } from './pass.js';
import { constant, orElse, truth, type Value } from './value.js';
import { Place } from './place.js';
import type { Routine } from './routine.js';
import { picksByPlace } from './set-position.js';
import type { Held, Variables } from './variables.js';

/** SQL up to this long is written again; longer SQL is named. So the whole grows in step with the expression. */
const MAX_REPEATED_LENGTH = 160;

/**
 * True, at next to no cost, but not known to be while planning: `now()` is not folded, and a row comparison is not
 * worked out even for an estimate. A volatile function would do too, but would rule out hash joins.
 */
const TRUE_WHEN_RUN = sql`(0, now()) < (1, now())`;

/** A value that decides which of several branches is computed. */
export interface Fork {
  /** The emitter for a branch that is reached only when `test` holds of the value. */
  where(test: (value: Sql) => Sql): Emitter;
  /** The value, to be asked for after the branches are emitted: one of them may have given it a name. */
  value(): Value;
}

/** A part of an expression that only some records reach. */
export interface Branch {
  readonly parent: Branch | undefined;
  /** True for those records. */
  reached(): Sql;
}

/** Writes SQL for one place in an expression. Inside a loop, `branch` tells only of the branches within its `pass`. */
export class Emitter {
  constructor(
    readonly bindings: Bindings,
    readonly variables: Variables,
    readonly pass?: Pass,
    readonly branch?: Branch,
    /** In a subquery, the place that it stands in. */
    private readonly around?: Emitter,
  ) {}

  at(branch: Branch | undefined): Emitter {
    return new Emitter(this.bindings, this.variables, this.pass, branch, this.around);
  }

  with(variables: Variables): Emitter {
    return new Emitter(this.bindings, variables, this.pass, this.branch, this.around);
  }

  place(): Place {
    return new Place(this);
  }

  subquery(own: Partial<Bindings>): Emitter {
    return new Emitter({ ...this.bindings, ...own }, this.variables.lent(this), undefined, undefined, this);
  }

  get isInSubquery(): boolean {
    return this.around !== undefined;
  }

  inside(pass: Pass, variables: Variables): Emitter {
    return new Emitter(this.bindings, variables, pass, undefined, this.around);
  }

  value(node: ValueNode, type: Type = ownType(node)): Value {
    if ((this.pass ?? this.branch) && !this.around && picksByPlace(node))
      return convert(
        this.bound((bindings) => new Emitter(bindings, this.variables).value(node)),
        type,
      );
    return convert(emitValue(this, node, type), type);
  }

  condition(node: ValueNode): Value {
    return orElse(this.value(node, 'trueFalse'), truth(sql`false`));
  }

  list(node: ListNode): List {
    return emitList(this, node);
  }

  /** As `+` joins it. */
  text(node: ValueNode): Sql {
    return orElse(this.value(node, 'string'), constant('', 'string')).sql;
  }

  perform(steps: readonly Step[]): void {
    for (const step of steps) emitStep(this, step);
  }

  /** A value from the statement, which a loop's function takes as an argument. */
  bound(read: (bindings: Bindings) => Value): Value {
    return this.brought(read(this.bindings));
  }

  /** A value or a list of the statement, or of the function `home`, as it is seen here. */
  brought<T extends Held>(held: T, home?: Routine): T {
    const routine = this.pass?.routine;
    if (routine && routine === home) return held;
    const near = this.around?.brought(held, home) ?? held;
    return routine ? routine.bring(near) : near;
  }

  /** What a fold that this stands in has under that name. */
  held(name: string): Value | undefined {
    const value = this.pass?.routine.held.get(name) ?? this.around?.held(name);
    return value && this.around ? (this.pass?.routine.bring(value) ?? value) : value;
  }

  /** Computes a volatile value here, exactly once, whether or not it is used. */
  once(value: Value): Value {
    if (!this.pass) return { ...value, sql: sql`(${this.bindings.perform(this.guarded(value.sql))})`, varies: true };
    this.pass.routine.hasEffects = true;
    return this.named(value);
  }

  /** Null for a record that does not come here. */
  guarded(value: Sql): Sql {
    return this.branch ? sql`case when ${this.branch.reached()} then ${value} end` : value;
  }

  /** The list in a form that may be written several times. A pipe's and a range already are. */
  sharedList(list: List): List {
    if (list.piped ?? list.first) return list;
    const array = this.share(arrayOf(list));
    return arrayList(() => array.sql, list.type);
  }

  /** The value in a form that may be written several times. */
  share(value: Value, maxRepeatedLength = MAX_REPEATED_LENGTH): Value {
    return value.sql.text.length <= maxRepeatedLength ? value : this.named(value);
  }

  /**
   * For an operand of something that can fail. PostgreSQL computes operations on constants while planning, even in a
   * branch that no record takes, so in a branch one operand must not look constant.
   */
  unfolded(value: Value, otherOperand?: Value): Value {
    if (!this.branch || value.varies || otherOperand?.varies) return value;
    return { ...value, sql: sql`case when ${TRUE_WHEN_RUN} then ${value.sql} end`, varies: true };
  }

  fork(subject: Value): Fork {
    let named: Value | undefined;
    return {
      value: () => named ?? subject,
      where: (test): Emitter => {
        let reached: Sql | undefined;
        return this.at({
          parent: this.branch,
          reached: () => (reached ??= this.within(test((named ??= this.named(subject)).sql))),
        });
      },
    };
  }

  /** `test` is never null. */
  choose(test: Value, whenTrue: (emitter: Emitter) => Value, whenFalse: (emitter: Emitter) => Value): Value {
    const fork = this.fork(test);
    const yes = whenTrue(fork.where((value) => value));
    const no = whenFalse(fork.where((value) => sql`not ${value}`));
    return {
      sql: sql`case when ${fork.value().sql} then ${yes.sql} else ${no.sql} end`,
      type: yes.type,
      neverNull: yes.neverNull && no.neverNull,
    };
  }

  private named(value: Value): Value {
    return { ...value, sql: sql`(${this.define({ ...value, sql: this.guarded(value.sql) })})`, varies: true };
  }

  private define(value: Value): Sql {
    return this.pass ? this.pass.define(value) : this.bindings.define(value.sql);
  }

  private within(test: Sql): Sql {
    if (!this.branch) return test;
    const both = sql`${this.branch.reached()} and ${test}`;
    return both.text.length <= MAX_REPEATED_LENGTH ? both : this.define(truth(both));
  }
}

/** Branches of different families have only text in common. */
function ownType(node: ValueNode): Type {
  const type = commonType(typesOf(node));
  return type === 'mixed' ? 'string' : type;
}
