import type { Outgoing } from './request.js';

/** A server that asks for longer is not waited for. */
export const MAX_WAIT_SECONDS = 300;

const FIRST_WAIT_MS = 500;
const LONGEST_BACK_OFF_MS = 30_000;

/** The server says that it did not act on the request. */
const TURNED_AWAY = [408, 429, 503];

/** It may have. */
const UNCERTAIN = [500, 502, 504];

/** No connection was made. */
const NEVER_SENT = ['ECONNREFUSED', 'EAI_AGAIN', 'EHOSTUNREACH', 'ENETUNREACH', 'UND_ERR_CONNECT_TIMEOUT'];

/** By RFC 9110, section 9.2.2, or by a key with which the server can tell a repeat. */
export function isRepeatable({ method, headers }: Outgoing): boolean {
  return ['GET', 'HEAD', 'PUT', 'DELETE'].includes(method) || headers.has('idempotency-key');
}

export function mayRetryStatus(status: number, repeatable: boolean): boolean {
  return TURNED_AWAY.includes(status) || (repeatable && UNCERTAIN.includes(status));
}

export function wasNeverSent(error: unknown): boolean {
  return NEVER_SENT.includes(((error as Error).cause as NodeJS.ErrnoException | undefined)?.code ?? '');
}

/** `Retry-After` is a number of seconds or a date. Without it each wait is twice the last. */
export function waitMilliseconds(retried: number, retryAfter: string | null): number {
  const asked = /^\d+$/.test(retryAfter ?? '') ? Number(retryAfter) * 1000 : Date.parse(retryAfter ?? '') - Date.now();
  return Number.isNaN(asked) ? Math.min(FIRST_WAIT_MS * 2 ** retried, LONGEST_BACK_OFF_MS) : Math.max(asked, 0);
}
