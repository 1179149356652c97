import { audit } from '../platform/audit/audit.js';
import { inTransaction, requirePrivilege, type Context } from '../platform/context.js';
import type { Database } from '../platform/database/database.js';
import { LOCK_SPACE } from '../platform/database/locks.js';
import { identifier, join, sql, type Sql } from '../platform/sql.js';
import { NotFoundError, UserError } from '../platform/user-error.js';
import { digest } from './digest.js';
import { hasAdministrator } from './grants.js';

type Subject = 'user' | 'group' | 'role';

/** Each field's value in words, by its label. The first is its name. */
type Description = Record<string, string>;

function listed(value: Sql, from: Sql): Sql {
  return sql`array_to_string(array(select ${value} from ${from} order by 1), ', ')`;
}

const DESCRIPTIONS: Record<Subject, Sql> = {
  user: sql`
    select email as "Email", first_name as "First Name", family_name as "Family Name",
      ${listed(sql`name`, sql`millrace.group_member join millrace.user_group g on g.id = group_id where user_id = own.id`)} as "Groups",
      case when enabled then '' else 'Yes' end as "Disabled"
    from millrace.user_account own`,
  group: sql`
    select name as "Name",
      ${listed(sql`name`, sql`millrace.group_role join millrace.role r on r.id = role_id where group_id = own.id`)} as "Roles",
      ${listed(sql`email`, sql`millrace.group_member join millrace.user_account u on u.id = user_id where group_id = own.id`)} as "Members"
    from millrace.user_group own`,
  role: sql`
    select name as "Name", ${listed(sql`privilege`, sql`millrace.role_privilege where role_id = own.id`)} as "Privileges"
    from millrace.role own`,
};

async function describe(db: Database, subject: Subject, id: number | null): Promise<Description | undefined> {
  return (await db.rows<Description>(sql`${DESCRIPTIONS[subject]} where own.id = ${id}`))[0];
}

/** A form carries it, so that saving never undoes someone else's change unseen. */
export async function stampOf(db: Database, subject: Subject, id: number): Promise<string> {
  return digest(JSON.stringify((await describe(db, subject, id)) ?? null));
}

export interface AccountChange {
  readonly subject: Subject;
  /** Null for a new one. */
  readonly id: number | null;
  readonly stamp?: string;
}

/** The one way to change a user, a group or a role: audited, and never leaving Millrace with no administrator. */
export function changeAccounts(
  context: Context,
  { subject, id, stamp }: AccountChange,
  work: (db: Database) => Promise<number>,
): Promise<number> {
  requirePrivilege(context, 'administer');
  return inTransaction(context, async (inner) => {
    const { db } = inner;
    await db.execute(sql`select pg_advisory_xact_lock(${LOCK_SPACE.accounts}, 0)`);
    const before = await describe(db, subject, id);
    if (id !== null && !before) throw new NotFoundError(`There is no such ${subject}. It may have been deleted.`);
    if (id !== null && stamp && stamp !== (await stampOf(db, subject, id)))
      throw new UserError(`Someone else has changed this ${subject}. Open it again to see how.`);
    const hadAdministrator = await hasAdministrator(db);
    const changedId = await work(db);
    if (hadAdministrator && !(await hasAdministrator(db)))
      throw new UserError('That would leave no administrator. Make someone else one first.');
    await audited(inner, subject, changedId, before, await describe(db, subject, changedId));
    return changedId;
  });
}

async function audited(
  context: Context,
  subject: Subject,
  objectId: number,
  before: Description | undefined,
  after: Description | undefined,
): Promise<void> {
  const either = after ?? before ?? {};
  const changes = Object.keys(either)
    .map((label) => ({ label, from: before?.[label] ?? '', to: after?.[label] ?? '' }))
    .filter(({ from, to }) => from !== to);
  if (changes.length === 0) return;
  const summary = `${before ? (after ? 'Changed' : 'Deleted') : 'Created'} the ${subject === 'user' ? 'account' : subject}`;
  const objectName = Object.values(either)[0] ?? '';
  await audit(context, { kind: 'account', objectType: subject, objectId, objectName, summary, changes });
}

/** Audits something done to an account that changes none of its fields. */
export async function auditAccount(context: Context, userId: number, summary: string): Promise<void> {
  const objectName = (await describe(context.db, 'user', userId))?.Email;
  if (!objectName) throw new NotFoundError('There is no such user. It may have been deleted.');
  await audit(context, { kind: 'account', objectType: 'user', objectId: userId, objectName, summary });
}

/** Holds the account as it is, so that nothing is issued to one that is being disabled, nor two links at once. */
export async function lockEnabled(db: Database, userId: number): Promise<void> {
  const [account] = await db.rows<{ email: string; enabled: boolean }>(
    sql`select email, enabled from millrace.user_account where id = ${userId} for no key update`,
  );
  if (account?.enabled === false) throw new UserError(`The account of ${account.email} is disabled. Enable it first.`);
}

const LINKED = { user_id: 'user_account', group_id: 'user_group', role_id: 'role' };

type Link = keyof typeof LINKED;

/** Makes a table of pairs hold just these for one owner. Those that have been deleted meanwhile are passed over. */
export async function relink(
  db: Database,
  pairs: 'group_member' | 'group_role',
  [own, id]: [Link, number],
  [other, ids]: [Link, readonly number[]],
): Promise<void> {
  await db.execute(sql`delete from ${identifier('millrace', pairs)} where ${identifier(own)} = ${id}`);
  await db.execute(sql`
    insert into ${identifier('millrace', pairs)} (${identifier(own)}, ${identifier(other)})
    select ${id}, id from ${identifier('millrace', LINKED[other])} where id = any (array[${join(ids)}]::integer[])`);
}
