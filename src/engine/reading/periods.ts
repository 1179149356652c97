import { sql, type Sql } from '../../platform/sql.js';

/** What a view can group dates by. A period stands as its first day, and a week begins on Monday. */
export const PERIODS = {
  day: { label: 'Day', format: null },
  week: { label: 'Week', format: null },
  month: { label: 'Month', format: 'MMM yyyy' },
  quarter: { label: 'Quarter', format: "'Q'Q yyyy" },
  year: { label: 'Year', format: 'yyyy' },
} as const;

export type Period = keyof typeof PERIODS;

/** A Datetime falls in the period of the session's time zone. */
export function inPeriod(value: Sql, period: Period | null): Sql {
  return period ? sql`date_trunc(${period}, ${value}::timestamp)::date` : value;
}
