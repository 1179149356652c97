import { Injectable } from '@nestjs/common';
import { ModelService } from '../model/model.service.js';
import { requirePrivilege, type Context } from '../platform/context.js';
import type { Database } from '../platform/database/database.js';
import { SecretsService } from '../platform/secrets/secrets.service.js';
import { NotFoundError, UserError } from '../platform/user-error.js';
import { counted } from '../platform/wording.js';
import { secretSlot } from '../property-tab/kinds/secret.js';
import { readAddresses } from './addresses.js';
import { MAIL_ACCOUNT } from './mail-account.declaration.js';
import type { MailAccount } from './mail-account.entity.js';
import { withMailbox } from './mailbox.js';
import { senderOf } from './sender.js';
import type { MailServer } from './server.js';
import { checkSmtp, sendLetter, type Attachment } from './smtp.js';

const SMTP_PORTS = { tls: 465, starttls: 587, none: 25 };
const IMAP_PORTS = { tls: 993, starttls: 143, none: 143 };

export interface Mail {
  /** Null takes the default one. */
  readonly accountId: number | null;
  /** Each may list several addresses. */
  readonly to: readonly string[];
  readonly cc?: readonly string[];
  readonly subject: string;
  readonly text: string;
  readonly attachments?: readonly Attachment[];
}

export interface Sent {
  /** The recipients that the server refused while it took the others. */
  readonly refused: readonly string[];
}

@Injectable()
export class MailService {
  constructor(
    private readonly model: ModelService,
    private readonly secrets: SecretsService,
  ) {}

  /** Tries once. A failure is a `UserError` that names its cause. */
  async send(context: Context, { accountId, to, cc = [], subject, text, attachments = [] }: Mail): Promise<Sent> {
    requirePrivilege(context, 'edit');
    const account = senderOf(await this.model.current(context), accountId);
    const recipients = { to: readAddresses(to), cc: readAddresses(cc) };
    if (recipients.to.length + recipients.cc.length === 0) throw new UserError('The mail has no recipient.');
    const from = { name: account.fromName, address: account.fromAddress ?? '' };
    const letter = { from, ...recipients, subject, text, attachments };
    return { refused: await sendLetter(await this.smtpServer(context.db, account), letter) };
  }

  /** Signs in to each of the account's servers, and says what it found. It sends nothing, and reads no message. */
  async testConnection(context: Context, accountId: number): Promise<string[]> {
    requirePrivilege(context, 'administer');
    const account = await this.account(context, accountId);
    const { name, smtpHost, imapHost, folder } = account;
    if (!smtpHost && !imapHost) throw new UserError(`${name} has neither an SMTP Host nor an IMAP Host.`);
    const found: string[] = [];
    if (smtpHost) {
      await checkSmtp(await this.smtpServer(context.db, account));
      found.push(`${smtpHost} is ready to send.`);
    }
    if (imapHost) {
      const server = await this.imapServer(context.db, account);
      const unread = await withMailbox(server, folder, undefined, (mailbox) => mailbox.unread());
      found.push(`${folder} on ${imapHost} has ${counted(unread.length, 'unread message')}.`);
    }
    return found;
  }

  async account(context: Context, id: number): Promise<MailAccount> {
    const account = (await this.model.current(context)).mailAccounts.get(id);
    if (!account) throw new NotFoundError('There is no such mail account. It may have been deleted.');
    return account;
  }

  async imapServer(db: Database, account: MailAccount): Promise<MailServer> {
    const { name, imapHost: host, imapPort, imapSecurity: security } = account;
    if (host === null) throw new UserError(`${name} has no IMAP Host, so there is nothing to collect.`);
    return { host, security, port: imapPort ?? IMAP_PORTS[security], ...(await this.trust(db, account)) };
  }

  private async smtpServer(db: Database, account: MailAccount): Promise<MailServer> {
    const { smtpHost, smtpPort, smtpSecurity: security } = account;
    return {
      host: smtpHost ?? '',
      security,
      port: smtpPort ?? SMTP_PORTS[security],
      ...(await this.trust(db, account)),
    };
  }

  private async trust(db: Database, account: MailAccount): Promise<Pick<MailServer, 'certificate' | 'login'>> {
    const { name, userName: user, trustedCertificate: certificate } = account;
    if (user === null) return { certificate, login: null };
    const password = await this.secrets.open(db, secretSlot(MAIL_ACCOUNT, account, 'password'));
    if (!password) throw new UserError(`The mail account ${name} has no Password. An administrator must type it.`);
    return { certificate, login: { user, password } };
  }
}
