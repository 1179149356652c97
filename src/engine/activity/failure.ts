import { AmbiguousFileError } from '../../formats/ambiguous-file-error.js';
import { isDatabaseAway } from '../../platform/database/away.js';
import { sqlState } from '../../platform/database/sql-state.js';
import { NO_FREE_CONNECTION, TOO_MANY_CONNECTIONS } from '../../platform/postgres/patient-pool.js';
import { UserError } from '../../platform/user-error.js';
import { ProblemsError } from '../problem.js';
import type { Failure } from './activity.entity.js';

export const INTERRUPTED =
  'Its process stopped, or lost the database, before it had finished. Nothing unfinished was kept.';

const SERVER_LIMITS: Record<string, string> = {
  '53100': "The database's disk is full. Free some space and try again.",
  '53200': 'The database ran out of memory.',
  [TOO_MANY_CONNECTIONS]: NO_FREE_CONNECTION,
  '54000': 'A record is wider than PostgreSQL can store. Use fewer attributes in one table.',
  '54001': 'The table has too many steps that depend on each other. Split it into two tables.',
  '54011': 'The table needs more columns than PostgreSQL allows. Split it into two tables.',
};

/** Ends an activity for a cause that it, or a part of it, has logged. */
export class LoggedError extends UserError {}

/** PostgreSQL's own limits as refusals in the user's words. Any other error comes back as it is. */
export function inUsersWords(error: unknown): unknown {
  const message = SERVER_LIMITS[sqlState(error) ?? ''];
  return message ? new UserError(message) : error;
}

export function failureOf(error: unknown): Failure {
  if (isDatabaseAway(error)) return { message: INTERRUPTED, details: [] };
  if (!(error instanceof UserError)) {
    return { message: "Something went wrong in Millrace. The server's log has the details.", details: [] };
  }
  const { message, details } = error;
  if (error instanceof LoggedError) return { message, details, isLogged: true };
  if (error instanceof ProblemsError) return { message, details, problems: error.problems };
  if (error instanceof AmbiguousFileError)
    return { message, details, question: { option: error.option, readings: error.readings } };
  return { message, details };
}
