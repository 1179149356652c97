import type { Database } from '../platform/database/database.js';
import { sql } from '../platform/sql.js';
import { UserError } from '../platform/user-error.js';
import { counted } from '../platform/wording.js';
import { digest } from './digest.js';
import { emailKey } from './user-fields.js';

const WINDOW = sql`interval '15 minutes'`;

export class ThrottledError extends UserError {
  constructor(readonly seconds: number) {
    super(`Too many attempts have failed. Try again in ${counted(Math.ceil(seconds / 60), 'minute')}.`);
  }
}

/** Limits failed sign-ins and, apart from them, requests for a reset link. The counts are in the database, so they hold across processes and restarts. */
export class Throttle {
  private readonly pair: string;
  private readonly address: string;
  private readonly account: string;

  constructor(
    private readonly db: Database,
    email: string,
    address: string,
    purpose: 'sign-in' | 'reset' = 'sign-in',
  ) {
    this.pair = digest(`${purpose} pair ${address} ${emailKey(email)}`);
    this.address = digest(`${purpose} address ${address}`);
    this.account = digest(`${purpose} account ${emailKey(email)}`);
  }

  /**
   * Counts an attempt before its password is checked, so that simultaneous ones cannot slip past. The narrowest
   * limit comes first and stops the counting, so one address cannot lock an account for everyone.
   */
  async admit(): Promise<void> {
    await this.db.execute(sql`delete from millrace.sign_in_attempt where expires <= now()`);
    await this.count(this.pair, 10);
    await this.count(this.address, 100);
    await this.count(this.account, 100);
  }

  /** Takes back the count of an attempt that succeeded. */
  async forgive(): Promise<void> {
    await this.db.execute(sql`delete from millrace.sign_in_attempt where key_hash = ${this.pair}`);
    for (const key of [this.address, this.account]) {
      await this.db.execute(sql`update millrace.sign_in_attempt set attempts = attempts - 1 where key_hash = ${key}`);
    }
  }

  private async count(key: string, limit: number): Promise<void> {
    const { attempts, seconds } = await this.db.row<{ attempts: number; seconds: number }>(sql`
      insert into millrace.sign_in_attempt as earlier (key_hash, attempts, expires) values (${key}, 1, now() + ${WINDOW})
      on conflict (key_hash) do update set attempts = earlier.attempts + 1
      returning attempts, greatest(1, extract(epoch from expires - now()))::integer as seconds`);
    if (attempts > limit) throw new ThrottledError(seconds);
  }
}
