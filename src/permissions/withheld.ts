import type { Activity } from '../engine/activity/activity.entity.js';
import { withParts } from '../engine/activity/tally.js';
import type { Actor } from '../platform/context.js';
import type { Database } from '../platform/database/database.js';
import { barredFrom, type Permission } from '../platform/permissions.js';
import { sql, type Sql } from '../platform/sql.js';

export const WITHHELD = 'The messages are withheld, since they may quote a table that Access Permissions restrict.';

/** As an array of SQL. */
export function barredIds(actor: Pick<Actor, 'barred'>, permission: Permission): Sql {
  return sql`${`{${barredFrom(actor, permission).join()}}`}::integer[]`;
}

/** The id of the table, the task plan or the mail account that an activity is about. */
export function subjectOf({ tableId, request }: Activity): number {
  const { planId, accountId } = request as { planId?: number; accountId?: number };
  return tableId ?? planId ?? accountId ?? 0;
}

/** For a row `a` of activities: whether the actor may view what it is about. */
export function isAboutViewable(actor: Actor): Sql {
  if (barredFrom(actor, 'view').length === 0) return sql`true`;
  const subject = sql`coalesce(a.table_id, (a.request ->> 'planId')::integer, (a.request ->> 'accountId')::integer, 0)`;
  return sql`${subject} <> all (${barredIds(actor, 'view')})`;
}

/** Whether the messages of these activities, or of their parts, may quote records that the actor may not view. */
export async function mayQuoteHidden(db: Database, actor: Pick<Actor, 'barred'>, ids: Sql): Promise<boolean> {
  if (barredFrom(actor, 'inspect').length === 0) return false;
  const found = await db.rows(sql`
    with barred (id) as (select unnest(${barredIds(actor, 'inspect')}))
    select from millrace.activity a
    where a.id = any (array(${withParts(ids)})) and (
      a.table_id in (table barred) and (a.kind = 'run' or a.table_id = any (${barredIds(actor, 'view')}))
      or exists (select from millrace.step where activity_id = a.id and table_id in (table barred))
      or a.kind = 'taskPlan' and exists (
        select from millrace.task_plan plan, jsonb_array_elements(plan.tasks) task
        where plan.id = (a.request ->> 'planId')::integer
          and (plan.id in (table barred) or task @> '{"type": "tableDataDelete"}' and task -> 'tableIds' = '[]'
            and exists (select from millrace."table" where id in (table barred) and delete_filter is not null))))
    limit 1`);
  return found.length > 0;
}
