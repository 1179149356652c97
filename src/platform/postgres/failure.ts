import { UserError } from '../user-error.js';
import { readIfPresent } from './cluster.js';

const SHOWN_LINES = 5;

/** PostgreSQL gives its reasons in its log alone. */
export async function loggedFailure(message: string, log: string): Promise<UserError> {
  const lines = ((await readIfPresent(log)) ?? '').split('\n').filter((line) => line.trim());
  return new UserError(`${message} Its log is ${log}.`, lines.slice(-SHOWN_LINES));
}
