import { Injectable } from '@nestjs/common';
import { inTransaction, type Actor, type Context } from '../platform/context.js';
import { Database } from '../platform/database/database.js';
import { sql } from '../platform/sql.js';
import { NotFoundError } from '../platform/user-error.js';
import { formatCount, quoted } from '../platform/wording.js';
import { auditAccount, lockEnabled } from './account-change.js';
import { digest, newToken } from './digest.js';
import { actorWhere } from './grants.js';
import { nameProblem, requireValid } from './user-fields.js';
import { requireSelfOrAdministrator } from './users.service.js';

export interface ApiToken {
  readonly id: number;
  readonly name: string;
  readonly createdAt: Date;
  readonly expiresAt: Date | null;
  readonly expired: boolean | null;
  readonly usedAt: Date | null;
}

/** Lets a scanner for leaked secrets know one. */
const PREFIX = 'millrace_';
const MOST_TOKENS = 100;
const MOST_DAYS = 3650;

/** A script's token acts as its user, with whatever that user holds at the time. */
@Injectable()
export class TokensService {
  constructor(private readonly db: Database) {}

  list(context: Context, userId: number): Promise<ApiToken[]> {
    requireSelfOrAdministrator(context, userId);
    return context.db.rows<ApiToken>(sql`
      select id, name, created_at as "createdAt", expires_at as "expiresAt", expires_at <= now() as expired,
        used_at as "usedAt"
      from millrace.api_token where user_id = ${userId} order by id`);
  }

  /** Gives the token, which cannot be read again. With no `days` it does not expire. */
  create(context: Context, userId: number, typed: string, days: number | null): Promise<string> {
    requireSelfOrAdministrator(context, userId);
    const name = typed.trim();
    const token = PREFIX + newToken();
    return inTransaction(context, async (inner) => {
      await lockEnabled(inner.db, userId);
      const isFull = (await this.list(inner, userId)).length >= MOST_TOKENS;
      const tooMany = isFull ? `An account can have at most ${MOST_TOKENS} tokens. Revoke one first.` : null;
      const lasts = days === null || (Number.isInteger(days) && days >= 1 && days <= MOST_DAYS);
      requireValid({
        name: name === '' ? 'Say what the token is for.' : (nameProblem('name', name) ?? tooMany),
        days: lasts ? null : `A token lasts from 1 to ${formatCount(MOST_DAYS)} days.`,
      });
      await auditAccount(inner, userId, `Made the API token ${quoted(name)}`);
      await inner.db.execute(sql`
        insert into millrace.api_token (user_id, name, token_hash, expires_at)
        values (${userId}, ${name}, ${digest(token)}, now() + ${days}::integer * interval '1 day')`);
      return token;
    });
  }

  revoke(context: Context, userId: number, id: number): Promise<void> {
    requireSelfOrAdministrator(context, userId);
    return inTransaction(context, async (inner) => {
      const [token] = await inner.db.rows<{ name: string }>(
        sql`delete from millrace.api_token where id = ${id} and user_id = ${userId} returning name`,
      );
      if (!token) throw new NotFoundError('There is no such token. It may have been revoked.');
      await auditAccount(inner, userId, `Revoked the API token ${quoted(token.name)}`);
    });
  }

  /** Null for a token that is unknown, revoked or expired. Its use is noted once an hour, to spare a write each time. */
  async actor(token: string): Promise<Actor | null> {
    const [found] = await this.db.prepared<{ id: number; userId: number; isNoted: boolean | null }>(
      sql`
      select id, user_id as "userId", used_at > now() - interval '1 hour' as "isNoted" from millrace.api_token
      where token_hash = ${digest(token)}::text and (expires_at is null or expires_at > now())`,
    );
    if (!found) return null;
    if (!found.isNoted)
      await this.db.execute(sql`update millrace.api_token set used_at = now() where id = ${found.id}`);
    return actorWhere(this.db, sql`id = ${found.userId}`);
  }
}
