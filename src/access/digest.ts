import { createHash } from 'node:crypto';

/** For what must be recognised later but never read back. Not for passwords. */
export function digest(text: string): string {
  return createHash('sha256').update(text).digest('hex');
}
