import { Injectable } from '@nestjs/common';
import { audit } from '../platform/audit/audit.js';
import { inTransaction, requirePrivilege, type Actor, type Context } from '../platform/context.js';
import { Database } from '../platform/database/database.js';
import { sql } from '../platform/sql.js';
import { quoted } from '../platform/wording.js';
import { checkNewUser, emailKey, InvalidUserError, type NewUser } from './new-user.js';
import { hashPassword } from './passwords.js';
import { groupFor } from './roles.js';

/** A row for each privilege that a user holds through a group's role. */
export const GRANTS = sql`
  millrace.group_member join millrace.group_role using (group_id) join millrace.role_privilege using (role_id)`;

@Injectable()
export class UsersService {
  constructor(private readonly db: Database) {}

  /** Creates an account in the ready-made group of its role, and gives its id. */
  async add(context: Context, given: NewUser): Promise<number> {
    requirePrivilege(context, 'administer');
    const { email, firstName, familyName, password, role } = checkNewUser(given);
    const passwordHash = await hashPassword(password);
    return inTransaction(context, async (inner) => {
      const [user] = await inner.db.rows<{ id: number }>(sql`
        insert into millrace.user_account (email, email_key, first_name, family_name, password_hash)
        values (${email}, ${emailKey(email)}, ${firstName}, ${familyName}, ${passwordHash})
        on conflict (email_key) do nothing
        returning id`);
      if (!user) throw new InvalidUserError({ email: `There is already an account for ${quoted(email)}.` });
      await inner.db.execute(sql`
        insert into millrace.group_member (user_id, group_id)
        values (${user.id}, (select id from millrace.user_group where name = ${groupFor(role)}))`);
      const fields = { Email: email, 'First Name': firstName, 'Family Name': familyName, Groups: groupFor(role) };
      await audit(inner, {
        kind: 'account',
        objectType: 'user',
        objectId: user.id,
        objectName: email,
        summary: 'Created the account',
        changes: Object.entries(fields).map(([label, to]) => ({ label, from: '', to })),
      });
      return user.id;
    });
  }

  /** The user with the privileges that they hold now, or null if the account is gone. */
  async actor(id: number): Promise<Actor | null> {
    const [actor] = await this.db.rows<Actor>(sql`
      select id, trim(first_name || ' ' || family_name) as name,
        array(select distinct privilege from ${GRANTS} where user_id = ${id}) as privileges
      from millrace.user_account
      where id = ${id}`);
    return actor ?? null;
  }
}
