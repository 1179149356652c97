import { Injectable } from '@nestjs/common';
import { audit } from '../platform/audit/audit.js';
import type { Actor } from '../platform/context.js';
import { Database } from '../platform/database/database.js';
import { sql } from '../platform/sql.js';
import { actorWhere } from './grants.js';
import { DECOY_HASH, passwordMatches } from './passwords.js';
import { Throttle } from './throttle.js';
import { emailKey } from './user-fields.js';
import { UsersService } from './users.service.js';

export interface SessionKey {
  readonly id: number;
  readonly epoch: number;
}

export const STRANGER: Actor = { id: null, name: 'not signed in', privileges: [] };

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
    const [account] = await this.db.rows<{ id: number; hash: string | null }>(
      sql`select id, password_hash as hash from millrace.user_account where email_key = ${emailKey(email)} and enabled`,
    );
    const matches = await passwordMatches(password, account?.hash ?? DECOY_HASH);
    if (!account || !matches) {
      await this.record(STRANGER, `Failed to sign in from ${address}`, account?.id ?? null);
      return null;
    }
    await throttle.forgive();
    return this.users.actor(account.id);
  }

  /** Notes the time, and gives what the session must hold. */
  async begin({ id }: Actor): Promise<SessionKey> {
    return this.db.row<SessionKey>(sql`
      update millrace.user_account set signed_in_at = now() where id = ${id} returning id, session_epoch as epoch`);
  }

  /** Null once the session has been ended. */
  actorOf({ id, epoch }: SessionKey): Promise<Actor | null> {
    return actorWhere(this.db, sql`id = ${id} and session_epoch = ${epoch}`);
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
