import { Injectable } from '@nestjs/common';
import { addToLog } from '../engine/activity/log.js';
import type { LogLevel } from '../engine/activity/log-entry.entity.js';
import type { Watcher } from '../engine/activity/tracker.js';
import { CLI_ACTOR } from '../platform/context.js';
import { Database } from '../platform/database/database.js';
import { sql } from '../platform/sql.js';
import { UserError } from '../platform/user-error.js';
import { quoted } from '../platform/wording.js';
import { Work } from '../worker/work.js';
import { MailService, type Mail } from './mail.service.js';
import { MailServerError } from './server.js';

const LOOK_SECONDS = 2;
const FIRST_WAIT_SECONDS = 15;
const LONGEST_WAIT_SECONDS = 900;
const PATIENCE_DAYS = 3;

type PlainMail = Omit<Mail, 'attachments'>;

interface Posted {
  readonly id: string;
  readonly activityId: number | null;
  readonly mail: PlainMail;
  readonly attempts: number;
  readonly isStale: boolean;
}

/** Mail that must get through although its server is away for a while, or its sender's process dies. */
@Injectable()
export class OutboxService {
  constructor(
    private readonly db: Database,
    private readonly mail: MailService,
    work: Work,
  ) {
    work.repeats(LOOK_SECONDS, (signal) => this.deliver({ signal }));
  }

  /** It is sent once the transaction commits. What becomes of it goes into the activity's log. */
  async post(db: Database, activityId: number, mail: PlainMail): Promise<void> {
    await db.execute(
      sql`insert into millrace.outbox (activity_id, mail) values (${activityId}, ${JSON.stringify(mail)})`,
    );
  }

  /** Tries each mail that is due. Its row stays locked meanwhile, so only a crash at that moment can send it twice. */
  async deliver(watcher: Watcher = {}): Promise<void> {
    const next = async (db: Database): Promise<boolean> => {
      const [posted] = await db.rows<Posted>(sql`
        select id, activity_id as "activityId", mail, attempts,
          posted_at + make_interval(days => ${PATIENCE_DAYS}) < now() as "isStale"
        from millrace.outbox where due_at <= now() order by id limit 1 for update skip locked`);
      if (posted) await this.attempt(db, posted, watcher);
      return posted !== undefined;
    };
    while (!watcher.signal?.aborted && (await this.db.transaction(next)));
  }

  private async attempt(
    db: Database,
    { id, activityId, mail, attempts, isStale }: Posted,
    watcher: Watcher,
  ): Promise<void> {
    const log = (level: LogLevel, outcome: string): Promise<void> => {
      const message = `The notification ${quoted(mail.subject)} to ${mail.to.join(', ')} ${outcome}`;
      watcher.onLog?.(level, message);
      return addToLog(db, activityId, level, message);
    };
    try {
      const { refused } = await this.mail.send({ actor: CLI_ACTOR, db }, mail);
      if (refused.length === 0) await log('info', 'was sent.');
      else await log('warning', `was sent, but the mail server refused ${refused.join(', ')}.`);
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      if (isStale || (error instanceof MailServerError && error.isFinal)) {
        await log('error', `could not be sent. ${error.message}`);
      } else {
        if (attempts === 0)
          await log('warning', `is not sent yet, and will be tried for ${PATIENCE_DAYS} days. ${error.message}`);
        const seconds = Math.min(FIRST_WAIT_SECONDS * 2 ** attempts, LONGEST_WAIT_SECONDS);
        await db.execute(sql`
          update millrace.outbox set attempts = attempts + 1, due_at = clock_timestamp() + make_interval(secs => ${seconds})
          where id = ${id}`);
        return;
      }
    }
    await db.execute(sql`delete from millrace.outbox where id = ${id}`);
  }
}
