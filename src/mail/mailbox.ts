import type { ImapFlow, MessageAddressObject } from 'imapflow';
import { UserError } from '../platform/user-error.js';
import { quoted } from '../platform/wording.js';
import { attachmentsOf, type Part } from './parts.js';
import {
  authOf,
  CONNECT_MS,
  serverFailure,
  SILENCE_MS,
  tlsOptions,
  type LibraryError,
  type MailServer,
} from './server.js';

const CHUNK_BYTES = 1024 * 1024;
const MOST_RESPONSE_BYTES = 64 * 1024 * 1024;
const BY_UID = { uid: true };

/** A message without its content. */
export interface Message {
  readonly uid: number;
  readonly messageId: string | undefined;
  readonly from: readonly string[];
  readonly to: readonly string[];
  readonly subject: string;
  readonly sentAt: Date | undefined;
  /** As it was sent, in which an attachment is a third larger than its file. */
  readonly size: number;
  readonly attachments: readonly Part[];
}

/** One open folder. Reading a message leaves it unread. */
export class Mailbox {
  constructor(
    private readonly client: ImapFlow,
    private readonly server: MailServer,
    /** A message's UID means nothing without it. */
    readonly uidValidity: string,
  ) {}

  get isConnected(): boolean {
    return this.client.usable;
  }

  /** Oldest first. */
  async unread(): Promise<number[]> {
    const uids = await this.ask(this.client.search({ seen: false, deleted: false }, BY_UID));
    if (!uids) throw this.failure(new Error('it did not list the unread messages'));
    return uids.sort((a, b) => a - b);
  }

  /** Null if it has been deleted meanwhile. */
  async message(uid: number): Promise<Message | null> {
    const wanted = { envelope: true, size: true, bodyStructure: true };
    const found = await this.ask(this.client.fetchOne(String(uid), wanted, BY_UID));
    if (!found) return null;
    const { envelope = {}, size = 0, bodyStructure } = found;
    if (!bodyStructure) throw new UserError('The mail server could not make out its parts.');
    const addresses = (list: MessageAddressObject[] = []): string[] => list.flatMap(({ address }) => address || []);
    return {
      uid,
      messageId: envelope.messageId || undefined,
      from: addresses(envelope.from),
      to: addresses(envelope.to),
      subject: envelope.subject ?? '',
      sentAt: envelope.date instanceof Date ? envelope.date : undefined,
      size,
      attachments: attachmentsOf(bodyStructure),
    };
  }

  /** The file's own bytes, whatever its character set. */
  async *content(uid: number, { part, name }: Part): AsyncIterable<Buffer> {
    const options = { ...BY_UID, decodeText: false, chunkSize: CHUNK_BYTES };
    const { content } = await this.ask(this.client.download(String(uid), part, options));
    if (!content) throw new UserError(`The mail server did not give ${quoted(name)}.`);
    try {
      yield* content;
    } catch (error) {
      throw this.failure(error);
    }
  }

  async markRead(uid: number): Promise<void> {
    if (!(await this.ask(this.client.messageFlagsAdd(String(uid), ['\\Seen'], BY_UID))))
      throw this.failure(new Error('it would not mark a message as read'));
  }

  private ask<T>(asking: Promise<T>): Promise<T> {
    return asking.catch((error: unknown) => Promise.reject(this.failure(error)));
  }

  private failure(error: unknown): UserError {
    return serverFailure(this.server, error as LibraryError);
  }
}

/** Aborting `signal` drops the connection, and so fails whatever `work` asks of it. */
export async function withMailbox<T>(
  server: MailServer,
  folder: string,
  signal: AbortSignal | undefined,
  work: (mailbox: Mailbox) => Promise<T>,
): Promise<T> {
  const imap = await import('imapflow');
  const client = new imap.ImapFlow({
    host: server.host,
    port: server.port,
    secure: server.security === 'tls',
    doSTARTTLS: server.security === 'starttls',
    tls: tlsOptions(server),
    auth: authOf(server),
    logger: false,
    disableAutoIdle: true,
    connectionTimeout: CONNECT_MS,
    greetingTimeout: CONNECT_MS,
    socketTimeout: SILENCE_MS,
    maxResponseSize: MOST_RESPONSE_BYTES,
  });
  // The command in hand fails too. Unheard, the event would end the process.
  client.on('error', () => undefined);
  const close = (): void => client.close();
  signal?.throwIfAborted();
  signal?.addEventListener('abort', close);
  try {
    const { uidValidity } = await client
      .connect()
      .then(() => client.mailboxOpen(folder))
      .catch((error: LibraryError) => Promise.reject(serverFailure(server, error)));
    const result = await work(new Mailbox(client, server, String(uidValidity)));
    await client.logout().catch(() => undefined);
    return result;
  } finally {
    signal?.removeEventListener('abort', close);
    close();
  }
}
