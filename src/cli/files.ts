import { getSystemErrorMap } from 'node:util';
import { UserError } from '../platform/user-error.js';

/** Does something with a file that the user named, and puts the system's refusal in their words. */
export async function withFile<T>(verb: 'read' | 'write', path: string, work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    const [, reason] = getSystemErrorMap().get((error as NodeJS.ErrnoException).errno ?? 0) ?? [];
    throw reason ? new UserError(`Cannot ${verb} ${path}: ${reason}.`) : error;
  }
}
