import type { Database } from '../platform/database/database.js';
import { LOCK_SPACE } from '../platform/database/locks.js';
import { sql } from '../platform/sql.js';
import type { MailAccount } from './mail-account.entity.js';
import type { Mailbox } from './mailbox.js';

const SET_ASIDE = sql`interval '6 hours'`;

export interface InboxState {
  readonly polledAt: Date | null;
  /** Why the mailbox could not be read then. */
  readonly problem: string | null;
}

export async function inboxState(db: Database, accountId: number): Promise<InboxState | undefined> {
  const [state] = await db.rows<InboxState>(
    sql`select polled_at as "polledAt", problem from millrace.inbox where id = ${accountId}`,
  );
  return state;
}

/** True for one worker, once in each of the account's intervals. */
export async function takePoll(db: Database, { id, pollMinutes }: MailAccount): Promise<boolean> {
  const taken = await db.execute(sql`
    insert into millrace.inbox as inbox (id) select id from millrace.mail_account where id = ${id}
    on conflict (id) do update set polled_at = now() 
    where inbox.polled_at is null or inbox.polled_at + make_interval(mins => ${pollMinutes}) <= now()`);
  return taken > 0;
}

/** For an account that has been changed. */
export async function pollSoon(db: Database, accountId: number): Promise<void> {
  await db.execute(sql`update millrace.inbox set polled_at = null, problem = null where id = ${accountId}`);
}

export async function notePoll(db: Database, accountId: number, problem: string | null): Promise<void> {
  await db.execute(sql`
    insert into millrace.inbox (id, problem) select id, ${problem} from millrace.mail_account where id = ${accountId}
    on conflict (id) do update set polled_at = now(), problem = excluded.problem`);
}

/** Does `work` unless another process is reading the account's mailbox, and says whether it did. */
export function aloneInInbox(db: Database, accountId: number, work: () => Promise<void>): Promise<boolean> {
  return db.connection(async (line) => {
    const lock = sql`${LOCK_SPACE.inbox}, ${accountId}`;
    if (!(await line.row<{ held: boolean }>(sql`select pg_try_advisory_lock(${lock}) as held`)).held) return false;
    await work().finally(() => line.execute(sql`select pg_advisory_unlock(${lock})`));
    return true;
  });
}

/** A message that failed would fail at every poll, so it waits some hours, or until the account is changed. */
export async function setAside(db: Database, account: MailAccount, mailbox: Mailbox, uid: number): Promise<void> {
  await db.execute(sql`
    insert into millrace.set_aside_mail (account_id, revision, uid_validity, uid)
    values (${account.id}, ${account.revision}, ${mailbox.uidValidity}, ${uid})
    on conflict (account_id, uid_validity, uid) do update set revision = excluded.revision, failed_at = now()`);
}

/** The unread messages that are not set aside. */
export async function awaiting(db: Database, account: MailAccount, mailbox: Mailbox): Promise<number[]> {
  await db.execute(sql`
    delete from millrace.set_aside_mail
    where account_id = ${account.id} and (revision <> ${account.revision} or failed_at + ${SET_ASIDE} < now())`);
  const aside = await db.rows<{ uid: number }>(sql`
    select uid::float8 from millrace.set_aside_mail
    where account_id = ${account.id} and uid_validity = ${mailbox.uidValidity}`);
  const skipped = new Set(aside.map(({ uid }) => uid));
  return (await mailbox.unread()).filter((uid) => !skipped.has(uid));
}
