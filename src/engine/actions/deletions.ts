import type { Context } from '../../platform/context.js';
import { join, sql, type Sql } from '../../platform/sql.js';
import { UserError } from '../../platform/user-error.js';
import { formatCount } from '../../platform/wording.js';
import { Evaluator } from '../analysis/evaluator.js';
import { inTimeZone } from '../analysis/time-zone.js';
import { MOST_RECORDS } from '../changes/change.js';
import { tableOf, type Model } from '../model.js';
import { STEP_KINDS, writtenTableId, type Action, type ActionStep } from './action.js';
import type { CheckedAction } from './check-action.js';
import { withParameters, type Performance } from './perform.js';
import { recordsOf } from './step-changes.js';

function deletes({ kind }: ActionStep): boolean {
  return STEP_KINDS[kind].change === 'delete';
}

/** The tables that it deletes from. */
export function deletedTableIds(action: Action): number[] {
  return [...new Set(action.steps.filter(deletes).map((step) => writtenTableId(action, step)))];
}

/** Whether the number of chosen records does not say how many it deletes. */
export function deletesByFilter({ steps }: Action): boolean {
  return steps.some((step) => deletes(step) && (step.filter ?? step.filterId) !== null);
}

/** How many records it would delete from each of `deletedTableIds`. It changes nothing, and draws from no sequence. */
export function countDeletions(
  outer: Context,
  model: Model,
  checked: CheckedAction,
  performance: Pick<Performance, 'chosen' | 'values'>,
): Promise<number[]> {
  const { action, scopes } = checked;
  return inTimeZone(outer.db, model.system.timeZone, async (db) => {
    const [context, options] = [{ ...outer, db }, { rehearses: true }];
    const values = await withParameters(context, model, checked, performance, options);
    const evaluator = new Evaluator(context, model, scopes.parameter(), values, options);
    const stepping = { context, evaluator, chosen: performance.chosen?.records ?? null };
    const counts: number[] = [];
    for (const table of deletedTableIds(action).map((id) => tableOf(model, id))) {
      const versions: Sql[] = [];
      for (const [position, step] of action.steps.entries()) {
        if (deletes(step) && writtenTableId(action, step) === table.id)
          versions.push(
            sql`select _version from (${await recordsOf(stepping, step, table, `Step ${position + 1}`)}) found`,
          );
      }
      const { count } = await db.row<{ count: number }>(
        sql`select count(*)::integer as count from (${join(versions, sql` union `)}) deleted`,
      );
      if (count > MOST_RECORDS)
        throw new UserError(
          `It would delete more than ${formatCount(MOST_RECORDS)} records of ${table.name}, the most that an action can.`,
        );
      counts.push(count);
    }
    return counts;
  });
}
