import { parseValue } from '../../formats/parse-value.js';
import type { Database } from '../../platform/database/database.js';
import { sql } from '../../platform/sql.js';
import { UserError } from '../../platform/user-error.js';
import { quoted } from '../../platform/wording.js';
import type { SystemSettings } from '../model.js';
import { showing } from '../reading/shown.js';

const DATETIME = { type: 'datetime' } as const;

/** An instant, with the words for it. */
export interface Moment {
  /** As a Datetime is stored. */
  readonly instant: string;
  /** In the system's time zone and Locale, to the second. */
  readonly label: string;
}

/** A day stands for its end. A time with no offset is in the system's time zone. */
export async function readMoment(db: Database, system: SystemSettings, text: string): Promise<Moment> {
  const day = text.includes(':') ? null : parseValue(text.trim(), { type: 'date' });
  const written = day && 'value' in day ? `${day.value} 23:59:59.999999` : text.trim();
  const parsed = parseValue(written, DATETIME, system.timeZone);
  if ('reason' in parsed) {
    throw new UserError(
      `${quoted(text)} ${parsed.reason}. Write a moment as 2026-03-31 17:00, or a day as 2026-03-31.`,
    );
  }
  const { instant } = await db.row<{ instant: string }>(sql`select ${parsed.value}::timestamptz::text as instant`);
  return momentAt(system, instant);
}

export function momentAt(system: SystemSettings, instant: string): Moment {
  return { instant, label: showing(DATETIME, system)(toSecond(instant)) };
}

/** ISO 8601, which `readMoment` reads back exactly. */
export function writeMoment(instant: string): string {
  return instant.replace(' ', 'T').replace(/\+00$/, 'Z');
}

/** The clock time, as a browser's date and time field holds it. */
export function clockOf({ timeZone }: SystemSettings, instant: string): string {
  return showing(DATETIME, timeZone)(toSecond(instant)).replace(' ', 'T');
}

function toSecond(instant: string): string {
  return instant.replace(/\.\d+/, '');
}
