import type { InternalName } from '../../expression/index.js';
import type { Context } from '../../platform/context.js';
import { join, sql, type Sql } from '../../platform/sql.js';
import { instant } from '../periods/calendar.js';

export type InternalValues = Readonly<Partial<Record<InternalName, Sql>>>;

interface Account {
  readonly firstName: string;
  readonly lastName: string;
  readonly email: string;
  readonly groups: string[];
}

/** The variables that stand for the recordset being built. */
export function runValues({ id, fromDate, toDate }: { id: number; fromDate: Date; toDate: Date }): InternalValues {
  return { _runId: sql`${id}::bigint`, _fromDate: instant(fromDate), _toDate: instant(toDate) };
}

/** The members of `_user`. The command line's administrator has a name and nothing else. */
export async function userValues({ actor, db }: Context): Promise<InternalValues> {
  const [account] = await db.rows<Account>(sql`
    select first_name as "firstName", family_name as "lastName", email,
      array(select g.name from millrace.group_member m join millrace.user_group g on g.id = m.group_id
        where m.user_id = account.id order by g.name collate "C") as groups
    from millrace.user_account account where id = ${actor.id}`);
  return {
    '_user.id': sql`${actor.id}::bigint`,
    '_user.name': sql`${actor.name}::text`,
    '_user.firstName': sql`${account?.firstName ?? null}::text`,
    '_user.lastName': sql`${account?.lastName ?? null}::text`,
    '_user.email': sql`${account?.email ?? null}::text`,
    '_user.groups': sql`array[${join(account?.groups ?? [])}]::text[]`,
  };
}
