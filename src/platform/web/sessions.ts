import { createHash } from 'node:crypto';
import { Injectable, type OnModuleDestroy } from '@nestjs/common';
import connectPgSimple from 'connect-pg-simple';
import type { RequestHandler } from 'express';
import session from 'express-session';
import type { Actor } from '../context.js';
import { Database } from '../database/database.js';
import { OWN_SCHEMA } from '../database/schemas.js';
import { sql } from '../sql.js';
import { faultLog } from './fault-log.js';

declare module 'express-session' {
  interface SessionData {
    renewedAt: number;
  }
}

declare global {
  // eslint-disable-next-line @typescript-eslint/no-namespace -- Passport's types are extended through this namespace.
  namespace Express {
    // eslint-disable-next-line @typescript-eslint/no-empty-object-type -- Merging needs an interface.
    interface User extends Actor {}
  }
}

const HOUR = 3_600_000;
const IDLE_LIFETIME = 12 * HOUR;

class SessionStore extends connectPgSimple(session) {
  /** A stopped database's socket gives ENOENT, which `express-session` would take for no session, and sign the user out. */
  override get(id: string, done: (error: unknown, found?: session.SessionData | null) => void): void {
    super.get(id, (error: unknown, found) =>
      done(error && new AggregateError([error], 'A session could not be read'), found),
    );
  }
}

/** Sessions in PostgreSQL, so that any process can serve any request. */
@Injectable()
export class Sessions implements OnModuleDestroy {
  private readonly store: connectPgSimple.PGStore;

  constructor(private readonly db: Database) {
    this.store = new SessionStore({
      pool: db.pool,
      schemaName: OWN_SCHEMA,
      disableTouch: true,
      errorLog: (...details: unknown[]): void => faultLog.error({ details }, 'The session store failed'),
    });
  }

  async middleware(): Promise<RequestHandler> {
    const { secret } = await this.db.row<{ secret: string }>(sql`select secret from millrace.session_secret`);
    return session({
      // Cookies ignore the port, so two portals on one machine need different names.
      name: `millrace.${createHash('sha256').update(secret).digest('hex').slice(0, 8)}`,
      secret,
      store: this.store,
      resave: false,
      saveUninitialized: false,
      cookie: { httpOnly: true, sameSite: 'lax', secure: 'auto', maxAge: IDLE_LIFETIME },
    });
  }

  onModuleDestroy(): void {
    this.store.close();
  }
}

/** Extends a session in use once an hour, where the store's own "touch" would write on every request. */
export const renewSession: RequestHandler = ({ session: current }, _response, next) => {
  if (current.renewedAt !== undefined && Date.now() - current.renewedAt > HOUR) current.renewedAt = Date.now();
  next();
};
