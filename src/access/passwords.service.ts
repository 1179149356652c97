import { Injectable } from '@nestjs/common';
import { inTransaction, requirePrivilege, type Actor, type Context } from '../platform/context.js';
import { Database } from '../platform/database/database.js';
import { sql } from '../platform/sql.js';
import { ForbiddenError } from '../platform/user-error.js';
import { auditAccount, lockEnabled } from './account-change.js';
import { digest, newToken } from './digest.js';
import { actorWhere } from './grants.js';
import { hashPassword } from './passwords.js';
import { SignInService } from './sign-in.service.js';
import { passwordFindings, requireValid, type NewPassword } from './user-fields.js';
import { UsersService } from './users.service.js';

/** An administrator's link has to be passed on by hand. One that was asked for by mail is wanted at once. */
export const LINK_HOURS = { passedOn: 72, mailed: 1 };

/** Changing a password, and the one-time links that set one. Either ends the user's sessions. */
@Injectable()
export class PasswordsService {
  constructor(
    private readonly db: Database,
    private readonly users: UsersService,
    private readonly signIns: SignInService,
  ) {}

  /** A wrong `current` counts as a failed sign-in from `address`. */
  async change(context: Context, current: string, wanted: NewPassword, address: string): Promise<void> {
    const { id, email } = await this.users.one(context, context.actor.id ?? 0);
    requireValid(passwordFindings(wanted));
    requireValid({
      current: (await this.signIns.verify(email, current, address)) ? null : 'That is not your password.',
    });
    const hash = await hashPassword(wanted.password);
    await inTransaction(context, (inner) => store(inner, id, hash, 'Changed its password'));
  }

  /** Gives the link's path, and revokes any earlier one. The password stays as it is until the link is used. */
  issueLink(context: Context, userId: number, hours = LINK_HOURS.passedOn): Promise<string> {
    requirePrivilege(context, 'administer');
    const token = newToken();
    return inTransaction(context, async (inner) => {
      await lockEnabled(inner.db, userId);
      await auditAccount(inner, userId, 'Made a link to set its password');
      await inner.db.execute(sql`delete from millrace.password_link where user_id = ${userId}`);
      await inner.db.execute(sql`
        insert into millrace.password_link values (${digest(token)}, ${userId}, now() + ${hours} * interval '1 hour')`);
      return `/password?token=${token}`;
    });
  }

  async holderOf(token: string, db: Database = this.db): Promise<Actor> {
    const link = sql`select user_id from millrace.password_link where token_hash = ${digest(token)}::text and expires > now()`;
    const actor = await actorWhere(db, sql`id = (${link})`);
    if (!actor) throw new ForbiddenError('This link is incomplete, used, replaced or expired. Ask for a new one.');
    return actor;
  }

  async reset(token: string, wanted: NewPassword): Promise<Actor> {
    const userId = (await this.holderOf(token)).id ?? 0;
    requireValid(passwordFindings(wanted));
    const hash = await hashPassword(wanted.password);
    return this.db.transaction(async (db) => {
      await lockEnabled(db, userId);
      const actor = await this.holderOf(token, db);
      await store({ actor, db }, userId, hash, 'Set its password through a link');
      return actor;
    });
  }
}

async function store(context: Context, id: number, hash: string, summary: string): Promise<void> {
  await context.db.execute(sql`
    update millrace.user_account set password_hash = ${hash}, session_epoch = session_epoch + 1 where id = ${id}`);
  await context.db.execute(sql`delete from millrace.password_link where user_id = ${id}`);
  await auditAccount(context, id, summary);
}
