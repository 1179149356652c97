import { Injectable } from '@nestjs/common';
import { inTransaction, requirePrivilege, type Actor, type Context } from '../platform/context.js';
import { Database } from '../platform/database/database.js';
import { nameKey } from '../platform/names.js';
import { sql, type Sql } from '../platform/sql.js';
import { NotFoundError } from '../platform/user-error.js';
import { quoted } from '../platform/wording.js';
import { auditAccount, changeAccounts, relink } from './account-change.js';
import { actorWhere } from './grants.js';
import { hashPassword } from './passwords.js';
import { groupFor, ROLE_NAMES } from './roles.js';
import {
  emailKey,
  passwordFindings,
  personFindings,
  requireValid,
  trimmed,
  type NewUser,
  type Person,
} from './user-fields.js';

export interface UserFields extends Person {
  readonly enabled: boolean;
  readonly groupIds: readonly number[];
}

export interface User extends UserFields {
  readonly id: number;
  readonly groups: readonly string[];
  readonly hasPassword: boolean;
  readonly signedInAt: Date | null;
}

/** For what people may do to their own account, and administrators to anyone's. */
export function requireSelfOrAdministrator(context: Context, userId: number): void {
  if (context.actor.id !== userId) requirePrivilege(context, 'administer');
}

@Injectable()
export class UsersService {
  constructor(private readonly db: Database) {}

  /** Creates an account in the ready-made group of its role, and gives its id. */
  async add(context: Context, { password, repeatedPassword, role: named, ...person }: NewUser): Promise<number> {
    requirePrivilege(context, 'administer');
    const role = ROLE_NAMES.find((name) => nameKey(name) === nameKey(named));
    requireValid({
      ...personFindings(trimmed(person)),
      ...(password !== undefined && passwordFindings({ password, repeatedPassword })),
      role: role ? null : `There is no role ${quoted(named)}. The roles are ${ROLE_NAMES.join(', ')}.`,
    });
    const hash = password === undefined ? null : await hashPassword(password);
    return inTransaction(context, async (inner) => {
      const group = await inner.db.row<{ id: number }>(
        sql`select id from millrace.user_group where name = ${groupFor(role ?? 'Viewer')}`,
      );
      const id = await this.save(inner, null, { ...person, enabled: true, groupIds: [group.id] });
      await inner.db.execute(sql`update millrace.user_account set password_hash = ${hash} where id = ${id}`);
      return id;
    });
  }

  /** Creates an account, which has no password yet, or changes one. Gives its id. */
  save(context: Context, id: number | null, fields: UserFields, stamp?: string): Promise<number> {
    const person = trimmed(fields);
    const { email, firstName, familyName } = person;
    const key = emailKey(email);
    return changeAccounts(context, { subject: 'user', id, stamp }, async (db) => {
      requireValid(personFindings(person));
      const others = await db.rows(
        sql`select from millrace.user_account where email_key = ${key} and id is distinct from ${id}`,
      );
      requireValid({ email: others.length > 0 ? `There is already an account for ${quoted(email)}.` : null });
      const [old] = await db.rows<{ key: string }>(
        sql`select email_key as key from millrace.user_account where id = ${id}`,
      );
      const saved = await db.row<{ id: number }>(sql`
        insert into millrace.user_account as old (id, email, email_key, first_name, family_name, enabled)
        values (${id ?? sql`default`}, ${email}, ${key}, ${firstName}, ${familyName}, ${fields.enabled})
        on conflict (id) do update set
          (email, email_key, first_name, family_name, enabled) = (${email}, ${key}, ${firstName}, ${familyName}, ${fields.enabled}),
          provider_subject = case when old.email_key = ${key} then old.provider_subject end,
          session_epoch = old.session_epoch + ${Number(!fields.enabled)}
        returning id`);
      // A link sent to the old address, or the provider's account for it, may be someone else's now.
      if (!fields.enabled || old?.key !== key)
        await db.execute(sql`delete from millrace.password_link where user_id = ${id}`);
      if (!fields.enabled) await db.execute(sql`delete from millrace.api_token where user_id = ${id}`);
      await relink(db, 'group_member', ['user_id', saved.id], ['group_id', fields.groupIds]);
      return saved.id;
    });
  }

  async remove(context: Context, id: number): Promise<void> {
    await changeAccounts(context, { subject: 'user', id }, async (db) => {
      await db.execute(sql`delete from millrace.user_account where id = ${id}`);
      return id;
    });
  }

  /** A session holds the number that it began under, so none outlives this, not even one that is being saved. */
  endSessions(context: Context, id: number): Promise<void> {
    requireSelfOrAdministrator(context, id);
    return inTransaction(context, async (inner) => {
      await inner.db.execute(sql`update millrace.user_account set session_epoch = session_epoch + 1 where id = ${id}`);
      await auditAccount(inner, id, 'Ended its sessions');
    });
  }

  list(context: Context): Promise<User[]> {
    requirePrivilege(context, 'administer');
    return usersWhere(context.db, sql`true`);
  }

  async one(context: Context, id: number): Promise<User> {
    requireSelfOrAdministrator(context, id);
    const [user] = await usersWhere(context.db, sql`id = ${id}`);
    if (!user) throw new NotFoundError('There is no such user. It may have been deleted.');
    return user;
  }

  async withEmail(context: Context, email: string): Promise<User> {
    requirePrivilege(context, 'administer');
    const [user] = await usersWhere(context.db, sql`email_key = ${emailKey(email)}`);
    if (!user) throw new NotFoundError(`There is no account for ${quoted(email)}.`);
    return user;
  }

  /** The user with the privileges that they hold now, or null if the account is gone or disabled. */
  actor(id: number): Promise<Actor | null> {
    return actorWhere(this.db, sql`id = ${id}`);
  }
}

function usersWhere(db: Database, condition: Sql): Promise<User[]> {
  return db.rows<User>(sql`
    select id, email, first_name as "firstName", family_name as "familyName", enabled,
      password_hash is not null as "hasPassword", signed_in_at as "signedInAt",
      array(select group_id from millrace.group_member where user_id = account.id) as "groupIds",
      array(select name from millrace.group_member join millrace.user_group g on g.id = group_id
        where user_id = account.id order by name) as groups
    from millrace.user_account account where ${condition} order by email_key`);
}
