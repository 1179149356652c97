import { createHash } from 'node:crypto';
import type { Database } from '../../platform/database/database.js';
import { sql, type Sql } from '../../platform/sql.js';
import { column } from '../storage/physical.js';
import { REPLY } from './exporter.js';

/** The positions of the first and the last record in a request. */
export interface Covered {
  readonly first: string;
  readonly last: string;
}

export interface StoredReply extends Covered {
  readonly url: string;
  /** Null where there was no reply. */
  readonly status: number | null;
  readonly success: boolean;
  readonly response: string;
}

/**
 * The parts of an export that cannot be taken back: requests, mails and uploads. Each is noted as soon as it has gone,
 * so that a later attempt leaves it out. A part is known by its content, since the records may be corrected in between.
 */
export class Receipts {
  /** How many parts this attempt has left out. */
  reused = 0;

  constructor(
    /** The pool. */
    private readonly db: Database,
    private readonly exportId: number,
    private readonly attempt: number,
  ) {}

  /** Whether an earlier attempt sent it. Each receipt serves once, since two records may be alike. */
  async reuse(content: unknown, covered?: Covered): Promise<boolean> {
    const { db, exportId, attempt } = this;
    if (attempt === 1) return false;
    const found = await db.execute(sql`
      update millrace.export_receipt
      set attempt = ${attempt}, first_position = ${covered?.first ?? null}, last_position = ${covered?.last ?? null}
      where id = (select id from millrace.export_receipt
        where export_id = ${exportId} and digest = ${digestOf(content)} and attempt < ${attempt} and success order by id limit 1)`);
    this.reused += found;
    return found > 0;
  }

  /** `db` is a transaction with which the part itself is kept. */
  async note(content: unknown, reply?: StoredReply, db = this.db): Promise<void> {
    const { first = null, last = null, url = null, status = null, success = true, response = null } = reply ?? {};
    await db.execute(sql`
      insert into millrace.export_receipt (export_id, attempt, digest, first_position, last_position, url, status, success, response)
      values (${this.exportId}, ${this.attempt}, ${digestOf(content)}, ${first}, ${last}, ${url}, ${status}, ${success},
        ${response})`);
  }

  /** This attempt's replies, for each `_position` that they cover. */
  repliesSql(): Sql {
    return sql`select generate_series(first_position, last_position) as _position, url collate "C" as ${column(REPLY.url.id)},
        status::bigint as ${column(REPLY.status.id)}, success as ${column(REPLY.success.id)},
        response collate "C" as ${column(REPLY.response.id)}
      from millrace.export_receipt where export_id = ${this.exportId} and attempt = ${this.attempt}`;
  }
}

function digestOf(content: unknown): string {
  return createHash('sha256').update(JSON.stringify(content)).digest('base64');
}
