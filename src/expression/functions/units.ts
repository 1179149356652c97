import { sql } from '../../platform/sql.js';

/** `field` is PostgreSQL's name. A unit of the calendar has `months`; any other has a fixed length in `seconds`. */
export const UNITS = [
  { name: '_YEAR', field: sql`year`, months: 12 },
  { name: '_QUARTER', field: sql`quarter`, months: 3 },
  { name: '_MONTH', field: sql`month`, months: 1 },
  { name: '_WEEK', field: sql`week`, seconds: 604_800 },
  { name: '_DAY', field: sql`day`, seconds: 86_400 },
  { name: '_HOUR', field: sql`hour`, seconds: 3600 },
  { name: '_MINUTE', field: sql`minute`, seconds: 60 },
  { name: '_SECOND', field: sql`second`, seconds: 1 },
] as const;

export const DATE_PARTS = [...UNITS, { name: '_DAY_OF_WEEK', field: sql`isodow` }] as const;
