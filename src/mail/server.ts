import type { ConnectionOptions } from 'node:tls';
import { redact, type Secret } from '../platform/secrets/secret.js';
import { UserError } from '../platform/user-error.js';

export type Security = 'tls' | 'starttls' | 'none';

export const CONNECT_MS = 15_000;
export const SILENCE_MS = 120_000;

/** All that it takes to reach one of an account's two servers. */
export interface MailServer {
  readonly host: string;
  readonly port: number;
  readonly security: Security;
  /** Null trusts the authorities that Node does. */
  readonly certificate: string | null;
  readonly login: { readonly user: string; readonly password: Secret } | null;
}

export class MailServerError extends UserError {
  constructor(
    message: string,
    /** The server has said that it will never take this message. */
    readonly isFinal = false,
  ) {
    super(message);
  }
}

export function tlsOptions({ certificate }: MailServer): ConnectionOptions {
  return { rejectUnauthorized: true, ...(certificate && { ca: certificate }) };
}

export function authOf({ login }: MailServer): { user: string; pass: string } | undefined {
  return login ? { user: login.user, pass: login.password.reveal() } : undefined;
}

/** What nodemailer and imapflow add to an error. */
export interface LibraryError extends Error {
  readonly code?: string;
  readonly responseCode?: number;
  readonly responseText?: string;
  readonly authenticationFailed?: boolean;
}

const MOST_QUOTED = 300;

export function serverFailure(server: MailServer, error: LibraryError, isFinal = false): MailServerError {
  const { user = '', pass = '' } = authOf(server) ?? {};
  const asSent = pass === '' ? [] : [pass, `\0${user}\0${pass}`].map((text) => Buffer.from(text).toString('base64'));
  const said = redact(error.responseText || error.message || String(error.code), [pass, ...asSent])
    .replace(/[\s\p{Cc}]+/gu, ' ')
    .slice(0, MOST_QUOTED)
    .replace(/[. ]+$/, '');
  return new MailServerError(`The mail server ${server.host}, port ${server.port}, ${cause(error, said)}`, isFinal);
}

function cause({ code, responseCode, responseText, authenticationFailed }: LibraryError, said: string): string {
  if (authenticationFailed || code === 'EAUTH') return `did not accept the User Name and Password: ${said}.`;
  if (/certificate/i.test(said))
    return `could not be verified: ${said}. If its certificate is your own, paste it into Trusted Certificate.`;
  if (/STARTTLS|wrong version number|greeting/i.test(said))
    return `did not answer as expected: ${said}. Check its Port and Security.`;
  return responseCode || responseText ? `refused: ${said}.` : `could not be reached: ${said}.`;
}
