import { csrfSync } from 'csrf-sync';
import type { Request } from 'express';
import { formField } from './fields.js';

const csrf = csrfSync({
  size: 32,
  getTokenFromRequest: (request) => request.get('X-CSRF-Token') ?? formField(request, '_csrf'),
});

export const csrfProtection = csrf.csrfSynchronisedProtection;

export function csrfToken(request: Request): string {
  return csrf.generateToken(request);
}

export function isCsrfRefusal(error: unknown): boolean {
  return error === csrf.invalidCsrfTokenError;
}
