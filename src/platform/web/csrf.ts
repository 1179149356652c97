import { csrfSync } from 'csrf-sync';
import type { Request, RequestHandler } from 'express';
import { formField } from './fields.js';

const csrf = csrfSync({
  size: 32,
  getTokenFromRequest: (request) => request.get('X-CSRF-Token') ?? formField(request, '_csrf'),
});

/** Stands in for the library's error, which Nest would turn into a plain 403. */
export class CsrfError extends Error {}

export const csrfProtection: RequestHandler = (request, response, next) => {
  csrf.csrfSynchronisedProtection(request, response, (error?: unknown) => next(error ? new CsrfError() : undefined));
};

export function csrfToken(request: Request): string {
  return csrf.generateToken(request);
}
