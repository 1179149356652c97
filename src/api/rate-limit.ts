import type { RequestHandler } from 'express';
import { rateLimit } from 'express-rate-limit';
import { formatCount } from '../platform/wording.js';
import { ApiError } from './errors.js';

export const MOST_A_MINUTE = 300_000;

/** Counts each account's requests in this process, since a count in the database would cost more than most of them. */
export function accountRateLimit(limit: number): RequestHandler {
  const message = `An account can make ${formatCount(limit)} requests a minute. Wait as the header Retry-After says.`;
  return rateLimit({
    limit,
    windowMs: 60_000,
    keyGenerator: ({ user }) => String(user?.id),
    handler: (_request, _response, next) => next(new ApiError('tooMany', message)),
  });
}
