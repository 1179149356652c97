import { checkExpression, describeFailure, type CheckedExpression } from '../../expression/index.js';
import { requirePrivilege, type Context } from '../../platform/context.js';
import type { Database } from '../../platform/database/database.js';
import { sql } from '../../platform/sql.js';
import type { Watcher } from '../activity/tracker.js';
import type { Model } from '../model.js';
import { useTimeZone } from '../periods/calendar.js';
import { Messages } from './messages.js';
import { Routines } from './plan/routines.js';
import { standAlone } from './plan/stand-alone.js';
import { modelScope } from './scope.js';
import { userValues, type InternalValues } from './user.js';

export type Evaluation = { readonly value: unknown } | { readonly error: string };

/** Computes each expression, with no record and fresh variables. Integers and Decimals are text, and lists are arrays. */
export async function evaluate(
  context: Context,
  model: Model,
  texts: readonly string[],
  watcher: Pick<Watcher, 'onLog'> = {},
): Promise<Evaluation[]> {
  requirePrivilege(context, 'design');
  const user = await userValues(context);
  const messages = new Messages((level, message) => watcher.onLog?.(level, message));
  const evaluations: Evaluation[] = [];
  await context.db.transaction(async (db) => {
    // So that a runaway loop ends with the process that asked for it.
    await db.execute(sql`set local client_connection_check_interval = 500`);
    await useTimeZone(db, model.system.timeZone);
    for (const text of texts) {
      const { expression, errors } = checkExpression(text, modelScope(model), { as: 'any' });
      const error = errors.map(({ message, span }) => `At character ${span.from + 1}: ${message}`).join(' ');
      evaluations.push(expression ? await messages.during(db, '', () => compute(db, expression, user)) : { error });
    }
  });
  await messages.close();
  return evaluations;
}

async function compute(db: Database, expression: CheckedExpression, user: InternalValues): Promise<Evaluation> {
  const routines = new Routines();
  const value = standAlone(expression, { user, rehearses: false }, routines);
  try {
    return await routines.during(db, (attempt) =>
      attempt.row<{ value: unknown }>(sql`select millrace.tagged_json(${value}) as value`),
    );
  } catch (error) {
    const cause = describeFailure(error);
    if (cause === null) throw error;
    return { error: cause };
  }
}
