import { describeFailure, emitExpression, Variables, type CheckedExpression } from '../../expression/index.js';
import type { Context } from '../../platform/context.js';
import type { Database } from '../../platform/database/database.js';
import { join, sql, type Sql } from '../../platform/sql.js';
import { UserError } from '../../platform/user-error.js';
import { quoted } from '../../platform/wording.js';
import { unavailable } from '../analysis/plan/base.js';
import { Columns, Names } from '../analysis/plan/columns.js';
import { Layers } from '../analysis/plan/layers.js';
import { probedSql, readProbe, resetProbe } from '../analysis/plan/probe.js';
import { Routines } from '../analysis/plan/routines.js';
import { userValues, type InternalValues } from '../analysis/user.js';
import { storedAttributes, type Attribute, type Table } from '../model.js';
import { column } from '../storage/physical.js';

export interface RuleFailure {
  readonly position: number;
  readonly attribute: Attribute;
  readonly value: string | null;
  /** It follows the value in a sentence, or the attribute's name where there is none. */
  readonly reason: string;
}

export function describeRuleFailure({ attribute, value, reason }: Omit<RuleFailure, 'position'>): string {
  const sentence = value === null ? `${attribute.name} ${reason}` : `${attribute.name}: ${quoted(value)} ${reason}`;
  return /[.!?]$/.test(reason) ? sentence : `${sentence}.`;
}

/** An expression could not be computed for a record. */
export class RuleError extends UserError {
  constructor(readonly failures: readonly [RuleFailure]) {
    super(describeRuleFailure(failures[0]));
  }
}

/** One statement that computes expressions over some records, in which `_out.x` is the record's own value, and `in.x` what that was at first. */
export class RuleStatement {
  readonly routines = new Routines();
  /** The attributes that a probe's step numbers stand for. */
  readonly steps: Attribute[] = [];
  private readonly names = new Names();
  private readonly layers: Layers;
  private readonly base = new Columns(this.names, 'in');
  private readonly values = new Map<number, Sql>();

  /** `records` gives `_position` and a column for each stored attribute. */
  constructor(
    table: Table,
    private readonly records: Sql,
    private readonly user: InternalValues,
    private readonly probing: boolean,
    draws: boolean,
    private readonly rehearses = probing,
  ) {
    this.layers = new Layers(this.names, draws ? 'effects' : 'nothing');
    for (const attribute of storedAttributes(table)) this.values.set(attribute.id, this.given(column(attribute.id)));
  }

  /** A name for something that is computed from the records' own columns. */
  given(value: Sql): Sql {
    return this.base.add(value);
  }

  value(attribute: Attribute): Sql {
    return this.values.get(attribute.id) ?? sql`null`;
  }

  set(attribute: Attribute, value: Sql): void {
    this.values.set(attribute.id, this.layers.define(value));
  }

  /** Where `when` is false, no part of the expression is computed, and it gives null. */
  emit(attribute: Attribute, expression: CheckedExpression, variables = Variables.of([expression]), when?: Sql): Sql {
    const step = this.steps.push(attribute) - 1;
    const wrap = (part: Sql): Sql => {
      const probed = this.probing ? probedSql(part, sql`_position`, step) : part;
      return when ? sql`case when ${when} then ${probed} end` : probed;
    };
    const value = emitExpression(
      expression,
      {
        value: ([source]) => this.given(column((source ?? unavailable()).attributeId)),
        list: unavailable,
        recordCount: unavailable,
        key: unavailable,
        setCount: unavailable,
        out: (id) => this.values.get(id) ?? sql`null`,
        internal: (name) => (name === '_fieldName' ? sql`${attribute.name}::text` : (this.user[name] ?? unavailable())),
        define: (part) => this.layers.define(wrap(part)),
        perform: (part) => this.layers.perform(wrap(part)),
        routine: (definition) => this.routines.add(definition),
        rehearses: this.rehearses,
      },
      variables,
    );
    return this.layers.define(wrap(value));
  }

  write(top: (below: Sql) => Sql): Sql {
    const selected = join([sql`_position`, sql`0 as _source`, ...this.base.selected]);
    return this.layers.write(sql`select ${selected} from (${this.records}) records`, top);
  }
}

export interface RuleWork<T> {
  readonly table: Table;
  readonly records: Sql;
  /** All that `plan` will emit. */
  readonly expressions: readonly CheckedExpression[];
  /** The values of the place's own internal variables. */
  readonly internals?: InternalValues;
  /** Nothing is logged, and no sequence is drawn from. */
  readonly rehearses?: boolean;
  plan(statement: RuleStatement): Sql;
  perform(db: Database, statement: Sql): Promise<T>;
}

/** Plans and performs a statement. If an expression fails, a second, probed attempt finds its record and attribute. */
export async function withRules<T>(context: Context, work: RuleWork<T>): Promise<T> {
  const { db } = context;
  const { table, records, expressions } = work;
  const user = { ...(expressions.some(({ volatile }) => volatile) && (await userValues(context))), ...work.internals };
  const draws = expressions.some(({ sequenceIds }) => sequenceIds.length > 0);
  const statement = new RuleStatement(table, records, user, false, draws, work.rehearses);
  const planned = work.plan(statement);
  if (expressions.length === 0) return work.perform(db, planned);
  try {
    return await statement.routines.during(db, (attempt) => work.perform(attempt, planned));
  } catch (error) {
    const cause = describeFailure(error);
    if (cause === null) throw error;
    const probing = new RuleStatement(table, records, user, true, draws);
    const probed = work.plan(probing);
    await resetProbe(db);
    const again = await probing.routines
      .during(db, (attempt) => attempt.execute(sql`explain (analyze, timing off) ${probed}`))
      .then(() => null, describeFailure);
    const found = again === null ? null : await readProbe(db);
    const attribute = found && probing.steps[found.step];
    if (!attribute) throw new UserError(`An expression of ${table.name} failed: ${cause}.`);
    throw new RuleError([{ position: found.source, attribute, value: null, reason: `cannot be computed: ${again}` }]);
  }
}
