import {
  checkExpression,
  checkTemplate,
  describeFailure,
  emitExpression,
  emitTemplateParts,
  listOf,
  scalarType,
  type Bindings,
  type CheckedExpression,
  type ExpressionError,
  type MessageLevel,
  readMessage,
  type Scope,
  type TemplateEscape,
  type Use,
} from '../../expression/index.js';
import type { Context } from '../../platform/context.js';
import type { Database } from '../../platform/database/database.js';
import { join, sql, type Sql } from '../../platform/sql.js';
import { UserError } from '../../platform/user-error.js';
import type { ScalarType } from '../../platform/value-type.js';
import type { Model } from '../model.js';
import { givenValues, type GivenValues } from './given-values.js';
import { Names } from './plan/columns.js';
import { Layers } from './plan/layers.js';
import { Routines } from './plan/routines.js';
import { aloneBindings } from './plan/stand-alone.js';
import { inTimeZone } from './time-zone.js';
import { userValues, type InternalValues } from './user.js';

/** Values are text as PostgreSQL writes it, with `true` and `false` in full. The `type` of a list is its elements'. */
export type Computed = { readonly type: ScalarType | 'null' } & (
  { readonly value: string | null } | { readonly items: readonly (string | null)[] }
);

export interface TemplatePart {
  readonly text: string;
  /** It is the value of a `${…}`, and not what the template's writer typed. */
  readonly isValue: boolean;
}

export interface EvaluatorOptions {
  /** Nothing is logged, and no sequence is drawn from. */
  readonly rehearses?: boolean;
  /** Hears `warning()` and its kin, also where the expression then fails. */
  readonly onMessage?: (level: MessageLevel, text: string) => void;
  /** Further values, such as a run's. */
  readonly internals?: InternalValues;
}

/** An expression has errors, or failed for its values. */
export class EvaluationError extends UserError {
  constructor(
    subject: string,
    readonly reason: string,
  ) {
    super(`${subject}: ${reason}${/[.!?]$/.test(reason) ? '' : '.'}`);
  }
}

/**
 * Checks and computes expressions and templates that belong to no record. `subject` names the field in a failure's
 * message. A failure leaves the context's transaction usable.
 */
export class Evaluator {
  private user: Promise<InternalValues> | undefined;

  constructor(
    private readonly context: Context,
    private readonly model: Model,
    private readonly scope: Scope,
    private readonly values: GivenValues = {},
    private readonly options: EvaluatorOptions = {},
  ) {}

  /** Without a `use`, it is a list or one value, whichever the expression gives. Mixed types become text. */
  async compute(subject: string, text: string, use?: Use): Promise<Computed> {
    const expression = this.checked(subject, text, use ?? naturalUse(text, this.scope));
    const isList = expression.use.as === 'list';
    const elements = isList ? listOf(expression.root).type : undefined;
    const items = await this.texts(subject, [expression], (bindings) => {
      const value = emitExpression(expression, bindings);
      if (!isList) return sql`array[(${value})::text]`;
      if (elements !== 'any') return sql`(${value})::text[]`;
      return sql`array(select millrace.tagged_text(item) from unnest(${value}) item)`;
    });
    return elements ? { type: scalarType(elements), items } : { type: expression.type, value: items[0] ?? null };
  }

  async condition(subject: string, text: string): Promise<boolean> {
    const computed = await this.compute(subject, text, { as: 'condition' });
    return 'value' in computed && computed.value === 'true';
  }

  async template(subject: string, text: string, escape: TemplateEscape): Promise<string> {
    return (await this.parts(subject, text, escape)).map((part) => part.text).join('');
  }

  /** For a caller that escapes or binds the values itself. Null is empty text. */
  async parts(subject: string, text: string, escape: TemplateEscape = 'text'): Promise<TemplatePart[]> {
    const { template, errors } = checkTemplate(text, this.scope);
    if (!template) throw new EvaluationError(subject, describeErrors(errors));
    const expressions = template.filter((part) => typeof part !== 'string');
    if (expressions.length === 0) return [{ text, isValue: false }];
    const emit = (bindings: Bindings): Sql => sql`array[${join(emitTemplateParts(template, bindings, escape))}]`;
    const texts = await this.texts(subject, expressions, emit);
    return template.map((part, index) => ({ text: texts[index] ?? '', isValue: typeof part !== 'string' }));
  }

  private checked(subject: string, text: string, use: Use): CheckedExpression {
    const { expression, errors } = checkExpression(text, this.scope, use);
    if (!expression) throw new EvaluationError(subject, describeErrors(errors));
    return expression;
  }

  private async texts(
    subject: string,
    expressions: readonly CheckedExpression[],
    emit: (bindings: Bindings) => Sql,
  ): Promise<(string | null)[]> {
    const { rehearses = false, onMessage, internals } = this.options;
    const account = expressions.some(({ volatile }) => volatile) ? await (this.user ??= userValues(this.context)) : {};
    const user = { ...account, ...internals, ...givenValues(this.scope.given, this.values) };
    const [layers, routines] = [new Layers(new Names('alone_')), new Routines()];
    const array = layers.subquery(emit(aloneBindings({ user, rehearses }, layers, routines)));
    try {
      const { texts } = await inTimeZone(this.context.db, this.model.system.timeZone, (db) =>
        hearing(db, onMessage, () =>
          routines.during(db, (attempt) =>
            attempt.row<{ texts: (string | null)[] | null }>(sql`select ${array} as texts`),
          ),
        ),
      );
      return texts ?? [];
    } catch (error) {
      const cause = describeFailure(error);
      throw cause === null ? error : new EvaluationError(subject, cause);
    }
  }
}

/** Passes on what expressions log on this connection during `work`. */
export async function hearing<T>(
  db: Database,
  onMessage: EvaluatorOptions['onMessage'],
  work: () => Promise<T>,
): Promise<T> {
  const listen = (notice: Parameters<typeof readMessage>[0]): void => {
    const message = readMessage(notice);
    if (message) onMessage?.(message.level, message.text);
  };
  const client = (await db.client()).on('notice', listen);
  try {
    return await work();
  } finally {
    client.off('notice', listen);
  }
}

/** As a list if it gives one, as text if its type varies, and otherwise as a value. */
export function naturalUse(text: string, scope: Scope): Use {
  const { expression } = checkExpression(text, scope, { as: 'any' });
  if (expression?.root.kind === 'tagged') return { as: 'list' };
  return expression && !checkExpression(text, scope, { as: 'value' }).expression ? { as: 'text' } : { as: 'value' };
}

export function describeErrors(errors: readonly ExpressionError[]): string {
  return errors.map(({ message, span }) => `At character ${span.from + 1}: ${message}`).join(' ');
}
