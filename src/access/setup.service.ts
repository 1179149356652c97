import { Injectable } from '@nestjs/common';
import type { Actor } from '../platform/context.js';
import { Database } from '../platform/database/database.js';
import { LOCK_SPACE } from '../platform/database/locks.js';
import { sql } from '../platform/sql.js';
import { ForbiddenError } from '../platform/user-error.js';
import { digest, newToken } from './digest.js';
import { hasAdministrator } from './grants.js';
import type { NewUser } from './user-fields.js';
import { UsersService } from './users.service.js';

const LINK_HOLDER: Actor = { id: null, name: 'set-up link', privileges: ['administer'] };

/** The one-time link that creates the first administrator. */
@Injectable()
export class SetupService {
  constructor(
    private readonly db: Database,
    private readonly users: UsersService,
  ) {}

  /** Null once an administrator exists. Earlier links stay good, since several processes may each print one. */
  async issueLink(baseUrl: string): Promise<string | null> {
    if (await this.hasAdministrator()) return null;
    const token = newToken();
    await this.db.execute(sql`
      insert into millrace.setup_link (token_hash, expires) values (${digest(token)}, now() + interval '24 hours')`);
    return new URL(`/setup?token=${token}`, baseUrl).href;
  }

  hasAdministrator(): Promise<boolean> {
    return hasAdministrator(this.db);
  }

  async checkLink(token: string, db: Database = this.db): Promise<void> {
    if (await hasAdministrator(db)) {
      throw new ForbiddenError('Millrace already has an administrator, so this link no longer works. Sign in instead.');
    }
    const links = await db.rows(
      sql`select from millrace.setup_link where token_hash = ${digest(token)} and expires > now()`,
    );
    if (links.length === 0) {
      throw new ForbiddenError('This link is incomplete or more than a day old. Start Millrace again for a new one.');
    }
  }

  /** Gives the new user's id. */
  createAdministrator(token: string, user: Omit<NewUser, 'role'>): Promise<number> {
    return this.db.transaction(async (db) => {
      await db.execute(sql`select pg_advisory_xact_lock(${LOCK_SPACE.accounts}, 0)`);
      await this.checkLink(token, db);
      await db.execute(sql`delete from millrace.setup_link`);
      return this.users.add({ actor: LINK_HOLDER, db }, { ...user, role: 'Administrator' });
    });
  }
}
