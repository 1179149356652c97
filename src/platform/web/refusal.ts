import { HttpException } from '@nestjs/common';
import { isDatabaseAway } from '../database/away.js';
import { StoreAwayError } from '../files/file-store.js';
import { sqlState } from '../database/sql-state.js';
import { NO_FREE_CONNECTION, TOO_MANY_CONNECTIONS } from '../postgres/patient-pool.js';
import { ForbiddenError, NotFoundError, UserError } from '../user-error.js';

/** An error as a user is told of it. */
export interface Refusal {
  readonly status: number;
  readonly title: string;
  readonly message: string;
  readonly details?: readonly string[];
}

export const SIGNED_OUT: Refusal = { status: 401, title: 'Signed out', message: 'Your session has ended.' };

export const STALE_PAGE: Refusal = {
  status: 403,
  title: 'This page has expired',
  message: 'The page was out of date, so nothing was changed. Reload it and try again.',
};

export const DATABASE_AWAY: Refusal = {
  status: 503,
  title: 'The database is away',
  message: 'Millrace cannot reach its database. Try again shortly, and check whether your last change was saved.',
};

const DATABASE_FULL: Refusal = { status: 503, title: 'The database is busy', message: NO_FREE_CONNECTION };
const NOT_FOUND: Refusal = { status: 404, title: 'Not found', message: 'There is nothing at this address.' };
const TOO_LARGE: Refusal = { status: 413, title: 'Too large', message: 'That is more than Millrace accepts at once.' };

/** Null for a fault. Libraries' own messages are never shown. */
export function refusalFor(error: unknown): Refusal | null {
  if (error instanceof UserError) {
    const { message, details } = error;
    if (error instanceof NotFoundError) return { ...NOT_FOUND, message, details };
    if (error instanceof ForbiddenError) return { status: 403, title: 'Not allowed', message, details };
    if (error instanceof StoreAwayError) return { status: 503, title: 'The file store is away', message, details };
    return { status: 422, title: 'That could not be done', message, details };
  }
  if (sqlState(error) === TOO_MANY_CONNECTIONS) return DATABASE_FULL;
  if (isDatabaseAway(error)) return DATABASE_AWAY;
  const status = error instanceof HttpException ? error.getStatus() : 500;
  if (status < 400 || status >= 500) return null;
  return (
    [SIGNED_OUT, NOT_FOUND, TOO_LARGE].find((refusal) => refusal.status === status) ?? {
      status,
      title: 'That could not be done',
      message: 'Millrace could not understand the request. Check the address, or reload the page and try again.',
    }
  );
}
