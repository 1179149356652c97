import { QueryFailedError, QueryRunnerAlreadyReleasedError, QueryRunnerProviderAlreadyReleasedError } from 'typeorm';
import { sqlState } from './sql-state.js';

/** The connection failed, or the server is shutting down, has crashed, is still starting or is full. */
const AWAY_STATES = /^(08(?!P01)|57P0[123]|53300)/;

/** The driver's own errors have no code. */
const LOST = /^(Connection terminated|Client has encountered a connection error)/;

/** Whether it says that Millrace's database cannot be reached. Other servers' failures come as a `UserError`. */
export function isDatabaseAway(error: unknown): boolean {
  if (error instanceof QueryFailedError) return isDatabaseAway(error.driverError);
  if (error instanceof AggregateError) return error.errors.some(isDatabaseAway);
  // TypeORM releases a connection as soon as it breaks.
  if (error instanceof QueryRunnerAlreadyReleasedError || error instanceof QueryRunnerProviderAlreadyReleasedError)
    return true;
  if (!(error instanceof Error)) return false;
  const { syscall, code = '' } = error as NodeJS.ErrnoException;
  if (syscall)
    return ['connect', 'getaddrinfo'].includes(syscall) || ['ECONNRESET', 'EPIPE', 'ETIMEDOUT'].includes(code);
  return AWAY_STATES.test(sqlState(error) ?? '') || LOST.test(error.message);
}
