import type { Database } from '../platform/database/database.js';
import { findNamed } from '../platform/names.js';
import { sql } from '../platform/sql.js';
import { UserError } from '../platform/user-error.js';
import { TEXT } from '../property-tab/kinds/simple.js';

export const TIME_ZONES = ['UTC', ...Intl.supportedValuesOf('timeZone')];

/** Places only: PostgreSQL reads CET as a fixed offset and +01:00 as west of Greenwich, and Intl does neither. */
export const TIME_ZONE = TEXT.transform((text) => listedSpelling(text.trim())).refine(
  (name) => name === 'UTC' || (name.includes('/') && isKnownToIntl(name)),
  'must be UTC or the name of a place, such as Europe/London.',
);

function listedSpelling(typed: string): string {
  const zones = TIME_ZONES.map((name) => ({ name }));
  return findNamed(zones, typed)?.name ?? typed;
}

function isKnownToIntl(timeZone: string): boolean {
  try {
    new Intl.DateTimeFormat('en', { timeZone });
    return true;
  } catch {
    return false;
  }
}

export async function requireKnownToDatabase(db: Database, timeZone: string): Promise<void> {
  const found = await db.rows(sql`select from pg_timezone_names where lower(name) = lower(${timeZone})`);
  if (found.length === 0) throw new UserError(`The database does not know the time zone ${timeZone}.`);
}
