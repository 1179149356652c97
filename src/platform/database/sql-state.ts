import pg from 'pg';
import { QueryFailedError } from 'typeorm';

/** PostgreSQL's code for the error, if it came from there. */
export function sqlState(error: unknown): string | undefined {
  const cause: unknown = error instanceof QueryFailedError ? error.driverError : error;
  return cause instanceof pg.DatabaseError ? cause.code : undefined;
}
