import { finish } from '../engine/activity/perform.js';
import type { Database } from '../platform/database/database.js';
import { sql } from '../platform/sql.js';
import { counted } from '../platform/wording.js';

const CANCELLED = { message: 'Cancelled when the backup was restored.', details: [] };

/**
 * The original may have gone on to do what was waiting when the backup was made, and a payment must not be sent twice.
 * So nothing that can send is left to start by itself. Says what it has held back.
 */
export async function holdWork(db: Database): Promise<string[]> {
  const queued = await db.rows<{ id: number }>(
    sql`select id from millrace.activity where finished_at is null and status = 'queued' and kind <> 'publish'`,
  );
  const exporters = await db.rows<{ name: string; exports: number }>(sql`
    with held as (update millrace.export set status = 'held', changed_at = now() where status = 'due' returning exporter_id)
    select name, count(*)::integer as exports from held join millrace."table" on id = exporter_id group by name order by name`);
  for (const { id } of queued) await finish(db, id, 'cancelled', CANCELLED);
  const plans = await db.rows<{ name: string }>(sql`
    with suspended as (
      insert into millrace.task_plan_state as state (id, suspended_at)
      select id, now() from millrace.task_plan where enabled and schedule is not null
        and exists (select from jsonb_array_elements(tasks) task where task ->> 'type' not in ('system', 'tableDataDelete'))
      on conflict (id) do update set suspended_at = now() where state.suspended_at is null returning id
    )
    select name from suspended join millrace.task_plan using (id) order by name`);
  const inboxes = await db.rows<{ name: string }>(
    sql`select name from millrace.mail_account where enabled and imap_host is not null order by name`,
  );
  return [
    ...(queued.length > 0 ? [`Cancelled ${counted(queued.length, 'queued job')}, which the console lists.`] : []),
    ...exporters.map(
      ({ name, exports }) =>
        `Held ${counted(exports, 'export')} of ${name} for its next run. Dismiss any that the original has sent.`,
    ),
    ...plans.map(({ name }) => `Suspended the task plan ${name}. Clear that when it should run here.`),
    ...inboxes.map(({ name }) => `The mail account ${name} will read its inbox as soon as a worker starts.`),
  ];
}
