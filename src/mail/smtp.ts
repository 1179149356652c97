import type { Readable } from 'node:stream';
import type { SMTPSentMessageInfo, Transporter } from 'nodemailer';
import {
  authOf,
  CONNECT_MS,
  serverFailure,
  SILENCE_MS,
  tlsOptions,
  type LibraryError,
  type MailServer,
} from './server.js';

export type Attachment = { readonly name: string } & ({ readonly path: string } | { readonly content: Readable });

/** Its addresses have been checked. */
export interface Letter {
  readonly from: { readonly name: string; readonly address: string };
  readonly to: readonly string[];
  readonly cc: readonly string[];
  readonly subject: string;
  readonly text: string;
  readonly attachments: readonly Attachment[];
}

const MOST_SUBJECT_LENGTH = 900;

/** Gives the recipients that the server refused while it took the others. */
export function sendLetter(server: MailServer, letter: Letter): Promise<string[]> {
  const mailboxes = (addresses: readonly string[]): Letter['from'][] =>
    addresses.map((address) => ({ name: '', address }));
  return withTransport(server, async (transport) => {
    const { rejected } = await transport.sendMail({
      from: letter.from,
      to: mailboxes(letter.to),
      cc: mailboxes(letter.cc),
      subject: oneLine(letter.subject).slice(0, MOST_SUBJECT_LENGTH),
      text: letter.text,
      // So that out-of-office replies do not come back into a mailbox that is collected (RFC 3834).
      headers: { 'Auto-Submitted': 'auto-generated' },
      attachments: letter.attachments.map(({ name, ...source }) => ({ ...source, filename: oneLine(name) })),
    });
    return rejected;
  });
}

/** Connects and signs in, and sends nothing. */
export async function checkSmtp(server: MailServer): Promise<void> {
  await withTransport(server, (transport) => transport.verify());
}

async function withTransport<T>(
  server: MailServer,
  work: (transport: Transporter<SMTPSentMessageInfo>) => Promise<T>,
): Promise<T> {
  const { createTransport } = await import('nodemailer');
  const transport = createTransport({
    host: server.host,
    port: server.port,
    secure: server.security === 'tls',
    requireTLS: server.security === 'starttls',
    ignoreTLS: server.security === 'none',
    tls: tlsOptions(server),
    auth: authOf(server),
    connectionTimeout: CONNECT_MS,
    greetingTimeout: CONNECT_MS,
    dnsTimeout: CONNECT_MS,
    socketTimeout: SILENCE_MS,
    disableUrlAccess: true,
  });
  try {
    return await work(transport);
  } catch (thrown) {
    const error = thrown as LibraryError;
    // 530 asks for a sign-in or for TLS, which an administrator can put right.
    const isPermanent = (error.responseCode ?? 0) >= 500 && error.responseCode !== 530;
    throw serverFailure(server, error, isPermanent && (error.code === 'EENVELOPE' || error.code === 'EMESSAGE'));
  } finally {
    transport.close();
  }
}

function oneLine(text: string): string {
  return text.replace(/[\p{Cc}\u2028\u2029]+/gu, ' ').trim();
}
