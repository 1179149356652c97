import { createHash, randomBytes } from 'node:crypto';

/** For what must be recognised later but never read back. Not for passwords. */
export function digest(text: string): string {
  return createHash('sha256').update(text).digest('hex');
}

/** For a link or a script. Only its digest is stored. */
export function newToken(): string {
  return randomBytes(24).toString('base64url');
}
