import { sql, type Sql } from '../../platform/sql.js';
import type { Bindings } from '../bindings.js';
import { typesOf, type ListNode, type ValueNode } from '../checked.js';
import { commonType, type Type } from '../types.js';
import { convert } from './conversion.js';
import type { List } from './list.js';
import { emitList, emitValue } from './nodes.js';
import { orElse, truth, type Value } from './value.js';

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

/** Writes SQL for one place in an expression. Inside a branch, `reached` tells the records that take that branch. */
export class Emitter {
  constructor(
    readonly bindings: Bindings,
    private readonly reached?: () => Sql,
  ) {}

  value(node: ValueNode, type: Type = ownType(node)): Value {
    return convert(emitValue(this, node, type), type);
  }

  condition(node: ValueNode): Value {
    return orElse(this.value(node, 'trueFalse'), truth(sql`false`));
  }

  list(node: ListNode): List {
    return emitList(this, node);
  }

  /** The value in a form that may be written several times. */
  share(value: Value): Value {
    return value.sql.text.length <= MAX_REPEATED_LENGTH ? value : this.named(value);
  }

  /**
   * For an operand of something that can fail. PostgreSQL computes operations on constants while planning, even in a
   * branch that no record takes, so in a branch one operand must not look constant.
   */
  unfolded(value: Value, otherOperand?: Value): Value {
    if (!this.reached || value.varies || otherOperand?.varies) return value;
    return { ...value, sql: sql`case when ${TRUE_WHEN_RUN} then ${value.sql} end`, varies: true };
  }

  fork(subject: Value): Fork {
    let named: Value | undefined;
    return {
      value: () => named ?? subject,
      where: (test): Emitter => {
        let reached: Sql | undefined;
        return new Emitter(this.bindings, () => (reached ??= this.within(test((named ??= this.named(subject)).sql))));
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
    const guarded = this.reached ? sql`case when ${this.reached()} then ${value.sql} end` : value.sql;
    return { ...value, sql: sql`(${this.bindings.define(guarded)})`, varies: true };
  }

  private within(test: Sql): Sql {
    if (!this.reached) return test;
    const both = sql`${this.reached()} and ${test}`;
    return both.text.length <= MAX_REPEATED_LENGTH ? both : this.bindings.define(both);
  }
}

/** Branches of different families have only text in common. */
function ownType(node: ValueNode): Type {
  const type = commonType(typesOf(node));
  return type === 'mixed' ? 'string' : type;
}
