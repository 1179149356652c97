import { sql, type Sql } from '../../platform/sql.js';
import type { LogLevel } from './log-entry.entity.js';

/** A query for these activities' ids, and for those of the work that a task plan among them has done. */
export function withParts(ids: Sql): Sql {
  return sql`select unnest(${ids}) union select id from millrace.activity where parent_id = any (${ids})`;
}

/** The columns `errors`, `warnings` and `messages`, over an array of activities' ids. Those that were not kept count. */
export function tallyOf(ids: Sql): Sql {
  const total = (level: LogLevel): Sql =>
    sql`coalesce(sum(case when stands_for is null then (level = ${level})::integer else (stands_for ->> ${level})::bigint end), 0)::float8`;
  return sql`
    select ${total('error')} as errors, ${total('warning')} as warnings, ${total('info')} as messages
    from millrace.log_entry where activity_id = any (array(${withParts(ids)}))`;
}

export interface Tally {
  readonly errors: number;
  readonly warnings: number;
  /** Those that are neither. */
  readonly messages: number;
}
