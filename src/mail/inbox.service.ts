import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { Inject, Injectable } from '@nestjs/common';
import type { Activity } from '../engine/activity/activity.entity.js';
import { failureOf } from '../engine/activity/failure.js';
import { createActivity, perform, queueActivity, type Asked } from '../engine/activity/perform.js';
import type { Tracker, Watcher } from '../engine/activity/tracker.js';
import { ModelService } from '../model/model.service.js';
import { requirePrivilege, type Actor, type Context } from '../platform/context.js';
import { Database } from '../platform/database/database.js';
import { FolderStore } from '../platform/files/folder-store.js';
import { SETTINGS, type Settings } from '../platform/settings.js';
import { UserError } from '../platform/user-error.js';
import { faultLog } from '../platform/web/fault-log.js';
import { Work } from '../worker/work.js';
import { AttachmentsService } from './attachments.service.js';
import { aloneInInbox, awaiting, inboxState, notePoll, setAside, takePoll } from './inbox-state.js';
import type { MailAccount } from './mail-account.entity.js';
import { MailService } from './mail.service.js';
import { withMailbox, type Mailbox } from './mailbox.js';
import { describeMessage, receive, type Visit } from './receive.js';

const LOOK_SECONDS = 10;

const POLLER: Actor = { id: null, name: 'Mail', privileges: ['view', 'edit'] };

interface InboxRequest {
  readonly accountId: number;
  /** Someone asked, so messages that were set aside are tried too. */
  readonly byHand: boolean;
}

/** Collects the attachments of mail accounts' unread messages. */
@Injectable()
export class InboxService {
  constructor(
    private readonly db: Database,
    @Inject(SETTINGS) private readonly settings: Settings,
    private readonly model: ModelService,
    private readonly mail: MailService,
    private readonly attachments: AttachmentsService,
    work: Work,
  ) {
    work.performs('mail', (...given) => this.perform(...given));
    work.repeats(LOOK_SECONDS, (signal) => this.pollDue(signal));
  }

  /** Leaves it to a worker to collect the account's mail now. */
  async queue(context: Context, accountId: number): Promise<Activity> {
    requirePrivilege(context, 'administer');
    const account = await this.mail.account(context, accountId);
    if (!account.enabled) throw new UserError(`The mail account ${account.name} is disabled.`);
    await this.mail.imapServer(context.db, account);
    return queueActivity(context, asking(account, true));
  }

  /** Any number of workers may do it at once. */
  async pollDue(signal?: AbortSignal): Promise<void> {
    const context: Context = { actor: POLLER, db: this.db };
    const accounts = [...(await this.model.current(context)).mailAccounts.values()];
    for (const account of accounts.filter(({ enabled, imapHost }) => enabled && imapHost !== null)) {
      if (signal?.aborted || !(await takePoll(this.db, account)) || !(await this.hasNews(account, signal))) continue;
      await this.perform(context, await createActivity(context, asking(account, false)), { signal }).catch(
        (error: unknown) => error instanceof UserError || faultLog.error(error),
      );
    }
  }

  /** The console lists only a poll that finds mail, or a problem that the last one did not have. */
  private async hasNews(account: MailAccount, signal?: AbortSignal): Promise<boolean> {
    try {
      const uids = await this.open(account, signal, (mailbox) => awaiting(this.db, account, mailbox));
      await notePoll(this.db, account.id, null);
      return uids.length > 0;
    } catch (error) {
      return !signal?.aborted && failureOf(error).message !== (await inboxState(this.db, account.id))?.problem;
    }
  }

  private perform(context: Context, { id, request }: Activity, watcher: Watcher): Promise<void> {
    const { accountId, byHand } = request as InboxRequest;
    const work = async (tracker: Tracker): Promise<void> => {
      const account = await this.mail.account(context, accountId);
      const wasAlone = await aloneInInbox(this.db, accountId, () => this.visit(context, tracker, account, byHand));
      if (!wasAlone) await tracker.log('info', 'Another worker is collecting this mail.');
    };
    return perform(this.db, id, work, watcher);
  }

  private async visit(context: Context, tracker: Tracker, account: MailAccount, byHand: boolean): Promise<void> {
    const folder = join(this.settings.dataDir, 'mail', String(account.id));
    const spool = new FolderStore(folder);
    const keep = this.attachments.keeper(context, account, spool);
    try {
      await this.open(account, tracker.signal, async (mailbox) => {
        const uids = await (byHand ? mailbox.unread() : awaiting(this.db, account, mailbox));
        if (uids.length === 0) await tracker.log('info', 'There is no unread mail.');
        for (const [index, uid] of uids.entries()) {
          await receiveOrSetAside({ account, mailbox, tracker, spool, keep }, uid);
          tracker.progress((index + 1) / uids.length);
        }
      });
      await notePoll(this.db, account.id, null);
    } catch (error) {
      if (!tracker.signal.aborted) await notePoll(this.db, account.id, failureOf(error).message);
      throw error;
    } finally {
      await rm(folder, { recursive: true, force: true });
    }
  }

  private async open<T>(
    account: MailAccount,
    signal: AbortSignal | undefined,
    work: (mailbox: Mailbox) => Promise<T>,
  ): Promise<T> {
    return withMailbox(await this.mail.imapServer(this.db, account), account.folder, signal, work);
  }
}

function asking({ id, name }: MailAccount, byHand: boolean): Asked {
  const request: InboxRequest = { accountId: id, byHand };
  return { kind: 'mail', title: name, tableId: null, request };
}

async function receiveOrSetAside(visit: Visit, uid: number): Promise<void> {
  const { account, mailbox, tracker } = visit;
  let described = `Message ${uid}`;
  try {
    const message = await mailbox.message(uid);
    if (!message) return;
    described = describeMessage(message);
    await receive(visit, message);
  } catch (error) {
    if (!mailbox.isConnected || tracker.signal.aborted) throw error;
    if (!(error instanceof UserError)) faultLog.error(error);
    const { message, details } = failureOf(error);
    await tracker.log('error', [`${described} stays unread.`, message, ...details].join(' '));
    await setAside(tracker.db, account, mailbox, uid);
  }
}
