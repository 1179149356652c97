import { sql, type Sql } from '../../platform/sql.js';
import type { Bindings } from '../bindings.js';
import { listOf, type CheckedExpression } from '../checked.js';
import type { Branch, Emitter } from './emitter.js';
import { arrayOf } from './list.js';
import type { Routine } from './routine.js';
import { isWithin } from './variables.js';

/** A point in a record's computation, at which a look-up's own expressions can be evaluated. */
export class Place {
  constructor(private readonly emitter: Emitter) {}

  /** The function that it is inside, if any. */
  get home(): Routine | undefined {
    return this.emitter.pass?.routine;
  }

  /** True for those that come here, unless all do. */
  reached(): Sql | undefined {
    return this.emitter.branch?.reached();
  }

  /** As `reached`, in the statement's own names: of a function, it tells only whether it is called. */
  reachedInStatement(): Sql | undefined {
    return this.branchInStatement?.reached();
  }

  /** Whether every record that comes here has come to the other place's branch of the statement. */
  isWithin(other: Place): boolean {
    return isWithin(this.branchInStatement, other.branchInStatement);
  }

  /** This place, for just the records that come to the other. */
  limitedTo(other: Place): Place {
    return this.emitter.at(other.branchInStatement).place();
  }

  /** Gives a short name for the value of an expression that was checked as one, or as a list. */
  evaluate({ root, use }: CheckedExpression): Sql {
    const { emitter } = this;
    const own = emitter.with(emitter.variables.lent(emitter));
    return emitter.share(use.as === 'list' ? arrayOf(own.list(listOf(root))) : own.value(root), 0).sql;
  }

  /** A condition for a subquery that stands here, and has its own columns. */
  test({ root }: CheckedExpression, own: Pick<Bindings, 'define' | 'perform' | 'candidate'>): Sql {
    return this.emitter.subquery(own).condition(root).sql;
  }

  perform(effect: Sql): void {
    this.emitter.once({ sql: sql`(${effect})::text`, type: 'null' });
  }

  private get branchInStatement(): Branch | undefined {
    return this.emitter.isInSubquery ? undefined : (this.home?.caller ?? this.emitter).branch;
  }
}
