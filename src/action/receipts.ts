import type { ActionLog } from '../engine/actions/log.js';
import type { GivenValues } from '../engine/analysis/given-values.js';
import type { Saved } from '../engine/changes/change.js';
import type { Uploaded } from '../files/uploading.service.js';
import type { Context } from '../platform/context.js';
import { sql, type Sql } from '../platform/sql.js';
import { UserError } from '../platform/user-error.js';

const KEPT = sql`interval '7 days'`;
const KEY = /^[\x21-\x7e]{1,200}$/;

/** What one run of an action did. Plain data. */
export interface Receipt {
  readonly saved: readonly Saved[];
  readonly files: readonly Uploaded[];
  readonly log: ActionLog;
  /** The run and the task plan that it started. */
  readonly activityIds: readonly number[];
  /** The Result Message or, while that must wait for them, the values for it. */
  readonly message: string | GivenValues;
}

/** Its key is its asker's own, so nobody can read or block another's. */
export interface RunKey {
  readonly actionId: number;
  readonly key: string;
}

function isRun({ actor }: Context, { actionId, key }: RunKey): Sql {
  return sql`(action_id, actor_id, key) = (${actionId}, ${actor.id ?? 0}, ${key})`;
}

/** False if the request has been made before. While its twin is still at work, this waits to see whether that commits. */
export async function claimRun({ actor, db }: Context, { actionId, key }: RunKey): Promise<boolean> {
  if (!KEY.test(key)) throw new UserError("A request's key is up to 200 letters, digits and punctuation marks.");
  const claimed = await db.execute(sql`
    insert into millrace.action_run (action_id, actor_id, key) values (${actionId}, ${actor.id ?? 0}, ${key})
    on conflict do nothing`);
  return claimed > 0;
}

export async function keepReceipt(context: Context, run: RunKey, receipt: Receipt): Promise<void> {
  await context.db.execute(sql`
    with forgotten as (
      delete from millrace.action_run where ctid = any (array(
        select ctid from millrace.action_run where time < now() - ${KEPT} for update skip locked))
    )
    update millrace.action_run set receipt = ${JSON.stringify(receipt)} where ${isRun(context, run)}`);
}

export async function receiptOf(context: Context, run: RunKey): Promise<Receipt | undefined> {
  const [found] = await context.db.rows<{ receipt: Receipt }>(
    sql`select receipt from millrace.action_run where ${isRun(context, run)}`,
  );
  return found?.receipt;
}
