import { createHash } from 'node:crypto';
import type { Tracker } from '../engine/activity/tracker.js';
import type { Context } from '../platform/context.js';
import type { FileStore, StoredFile } from '../platform/files/file-store.js';
import { sizeInWords } from '../platform/files/receive-file.js';
import { sql } from '../platform/sql.js';
import { UserError } from '../platform/user-error.js';
import { counted, formatCount, quoted } from '../platform/wording.js';
import type { MailAccount } from './mail-account.entity.js';
import type { Mailbox, Message } from './mailbox.js';
import type { Part } from './parts.js';

const MOST_ATTACHMENTS = 1000;

export interface Fetched extends Part, StoredFile {}

/** Stores the files, and does `alongside` in the same transaction. */
export type Keep = (
  message: Message,
  files: readonly Fetched[],
  alongside: (context: Context) => Promise<void>,
) => Promise<void>;

/** One visit to an account's mailbox. */
export interface Visit {
  readonly account: MailAccount;
  readonly mailbox: Mailbox;
  readonly tracker: Tracker;
  /** Holds a message's files until all have arrived, so that no transaction waits for the mail server. */
  readonly spool: FileStore;
  readonly keep: Keep;
}

export function describeMessage({ subject, from }: Message): string {
  return `The message ${quoted(subject)} from ${from.join(', ') || 'no one'}`;
}

/**
 * Keeps a message's attachments together with a note of the message, and only then marks it as read. After a crash
 * between the two, the note says that it has been received.
 */
export async function receive(visit: Visit, message: Message): Promise<void> {
  const { account, mailbox, tracker, spool } = visit;
  requireAcceptable(account, message);
  const wanted = message.attachments.filter(({ isEmbedded }) => !isEmbedded || account.attachmentsGoTo === 'fileTable');
  const files: Fetched[] = [];
  try {
    for (const [index, part] of wanted.entries())
      files.push({ ...part, ...(await spool.put(String(index), mailbox.content(message.uid, part), tracker.signal)) });
    await tracker.log('info', `${describeMessage(message)} ${await keepOnce(visit, message, files)}`);
  } finally {
    for (const { key } of files) await spool.remove(key);
  }
  await mailbox.markRead(message.uid);
}

async function keepOnce(visit: Visit, message: Message, files: readonly Fetched[]): Promise<string> {
  const { account, mailbox, tracker, keep } = visit;
  if (files.length === 0) return 'has no attachment.';
  // With the content, since some programs give every message the same id.
  const identity = [message.messageId ?? [mailbox.uidValidity, message.uid], files.map(({ hash }) => hash)];
  const digest = createHash('sha256').update(JSON.stringify(identity)).digest('hex');
  const known = sql`select from millrace.received_mail where account_id = ${account.id} and digest = ${digest}`;
  if ((await tracker.db.rows(known)).length > 0) return 'had been received before, so its files were not kept again.';
  await keep(message, files, async ({ db }) => {
    await db.execute(sql`insert into millrace.received_mail (account_id, digest) values (${account.id}, ${digest})`);
  });
  await tracker.noteFiles(
    'read',
    files.map(({ name, size }) => ({ name, path: null, size, records: null })),
  );
  return `brought ${counted(files.length, 'file')}.`;
}

function requireAcceptable({ acceptedSenders, maxMessageMegabytes }: MailAccount, message: Message): void {
  const isAccepted = (address: string): boolean =>
    acceptedSenders.some((sender) => (sender.startsWith('@') ? address.endsWith(sender) : address === sender));
  const senders = message.from.map((address) => address.toLowerCase());
  if (acceptedSenders.length > 0 && !(senders.length > 0 && senders.every(isAccepted)))
    throw new UserError('Its sender is not among the Accepted Senders.');
  if (message.size > maxMessageMegabytes * 1024 ** 2) {
    const most = `${formatCount(maxMessageMegabytes)} MB`;
    throw new UserError(`It is ${sizeInWords(message.size)}, and the Maximum Message Size is ${most}.`);
  }
  if (message.attachments.length > MOST_ATTACHMENTS)
    throw new UserError(`It has more than ${formatCount(MOST_ATTACHMENTS)} attachments.`);
}
