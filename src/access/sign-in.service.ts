import { Injectable } from '@nestjs/common';
import { audit } from '../platform/audit/audit.js';
import type { Actor } from '../platform/context.js';
import { Database } from '../platform/database/database.js';
import { sql } from '../platform/sql.js';
import { emailKey } from './new-user.js';
import { DECOY_HASH, passwordMatches } from './passwords.js';
import { Throttle } from './throttle.js';
import { UsersService } from './users.service.js';

const STRANGER: Actor = { id: null, name: 'not signed in', privileges: [] };

@Injectable()
export class SignInService {
  constructor(
    private readonly db: Database,
    private readonly users: UsersService,
  ) {}

  /** Null for a wrong password and for an unknown address alike, after the same work. */
  async verify(email: string, password: string, address: string): Promise<Actor | null> {
    const throttle = new Throttle(this.db, email, address);
    await throttle.admit();
    const [account] = await this.db.rows<{ id: number; hash: string }>(
      sql`select id, password_hash as hash from millrace.user_account where email_key = ${emailKey(email)}`,
    );
    const matches = await passwordMatches(password, account?.hash ?? DECOY_HASH);
    if (!account || !matches) {
      await this.record(STRANGER, `Failed to sign in from ${address}`, account?.id ?? null);
      return null;
    }
    await throttle.forgive();
    return this.users.actor(account.id);
  }

  /** What was typed for an unknown account is not kept: it is often a password. */
  async record(actor: Actor, summary: string, userId: number | null = actor.id): Promise<void> {
    const [account] = await this.db.rows<{ email: string }>(
      sql`select email from millrace.user_account where id = ${userId}`,
    );
    const objectName = account?.email ?? 'unknown account';
    await audit({ actor, db: this.db }, { kind: 'signIn', objectType: 'user', objectId: userId, objectName, summary });
  }
}
