import { Injectable, type BeforeApplicationShutdown } from '@nestjs/common';
import { LINK_HOURS, PasswordsService } from '../access/passwords.service.js';
import { Throttle } from '../access/throttle.js';
import { UsersService } from '../access/users.service.js';
import { MailService } from '../mail/mail.service.js';
import { ModelService } from '../model/model.service.js';
import { CLI_ACTOR, type Context } from '../platform/context.js';
import { Database } from '../platform/database/database.js';
import { NotFoundError } from '../platform/user-error.js';
import { faultLog } from '../platform/web/fault-log.js';
import { counted } from '../platform/wording.js';

/** Mails a link to someone who has forgotten their password. */
@Injectable()
export class MailedLinksService implements BeforeApplicationShutdown {
  private readonly context: Context;
  private readonly sending = new Set<Promise<void>>();

  constructor(
    db: Database,
    private readonly model: ModelService,
    private readonly users: UsersService,
    private readonly passwords: PasswordsService,
    private readonly mail: MailService,
  ) {
    this.context = { actor: { ...CLI_ACTOR, name: 'forgotten password' }, db };
  }

  /** The link needs the System URL: one built from the request could be made to lead anywhere. */
  async isPossible(): Promise<boolean> {
    const { system, mailAccounts } = await this.model.current(this.context);
    return system.systemUrl !== null && mailAccounts.size > 0;
  }

  /** It does not wait for the mail, or the time taken would tell whether there is such an account. */
  async request(email: string, address: string): Promise<void> {
    await new Throttle(this.context.db, email, address, 'reset').admit();
    const sent: Promise<void> = this.send(email)
      .catch((error: unknown) => {
        if (!(error instanceof NotFoundError)) faultLog.error({ cause: String(error) }, 'A reset link was not sent');
      })
      .finally(() => this.sending.delete(sent));
    this.sending.add(sent);
  }

  async beforeApplicationShutdown(): Promise<void> {
    await Promise.all(this.sending);
  }

  private async send(email: string): Promise<void> {
    const user = await this.users.withEmail(this.context, email);
    // Someone who signs in only through the provider must not gain a way in that outlives their account there.
    if (!user.enabled || !user.hasPassword) return;
    const { systemUrl } = (await this.model.current(this.context)).system;
    const path = await this.passwords.issueLink(this.context, user.id, LINK_HOURS.mailed);
    await this.mail.send(this.context, {
      accountId: null,
      to: [user.email],
      subject: 'Set a new Millrace password',
      text: [
        `To set a new password, open this link within ${counted(LINK_HOURS.mailed, 'hour')}:`,
        `${systemUrl}${path}`,
        'If you did not ask for this, do nothing. Your password stays as it is.',
      ].join('\n\n'),
    });
  }
}
