import { sqlState } from '../../platform/database/sql-state.js';
import { UserError } from '../../platform/user-error.js';

const [UNDEFINED_TABLE, UNDEFINED_COLUMN] = ['42P01', '42703'];

/** A reader takes no lock until its statement starts, so publishing may replace what it pinned a moment before. */
export function refuseIfOvertaken(error: unknown): never {
  const state = sqlState(error);
  if (state !== UNDEFINED_TABLE && state !== UNDEFINED_COLUMN) throw error;
  throw overtaken();
}

export function overtaken(): UserError {
  return new UserError('The table was changed at the moment that it was read. Try again.');
}
