import type { Database } from '../../platform/database/database.js';
import { sql, type Sql } from '../../platform/sql.js';
import type { Table } from '../model.js';

/** A period includes its From Date and excludes its To Date. */
export interface Dates {
  readonly fromDate: Date;
  readonly toDate: Date;
}

export interface DuePeriod extends Dates {
  /** As `2026-03-31`, or `2026-03` for a month. */
  readonly label: string;
  /** What became of the last attempt at it, if there was one. */
  readonly earlier: 'incomplete' | 'rolledBack' | 'complete' | null;
  /** The complete recordset that Re-run From swaps out. */
  readonly replacesId: number | null;
}

/** When the time zone is changed, midnight moves. The period at the join stretches or shrinks by up to this. */
const SHIFT = sql`interval '12 hours'`;

/** Daily or Monthly. */
export function isCalendar({ period }: Pick<Table, 'period'>): boolean {
  return period === 'daily' || period === 'monthly';
}

/** Everything here counts days in the session's time zone, so that one may have 23 or 25 hours. */
export async function useTimeZone(transaction: Database, timeZone: string): Promise<void> {
  await transaction.execute(sql`select set_config('TimeZone', ${timeZone}, true)`);
}

export function instant(time: Date): Sql {
  return sql`${time.toISOString()}::timestamptz`;
}

/** The midnight so many periods from this one. */
export function offsetSql(table: Table, midnight: Date, periods: number): Sql {
  const nearest = sql`date_trunc(${unitOf(table)}, (${instant(midnight)} + ${SHIFT})::timestamp)`;
  // PostgreSQL's calendar does not reach as far as an integer does.
  const reach = table.period === 'daily' ? 700_000 : 24_000;
  return sql`(${nearest} + ${Math.max(-reach, Math.min(reach, periods))} * ${stepOf(table)})::timestamptz`;
}

export function labelSql(table: Table, fromDate: Sql): Sql {
  if (!isCalendar(table)) return sql`to_char(${fromDate}, 'YYYY-MM-DD HH24:MI')`;
  return sql`to_char(${fromDate} + ${SHIFT} - interval '1 second', ${table.period === 'daily' ? 'YYYY-MM-DD' : 'YYYY-MM'})`;
}

/** The first `most` periods, oldest first, that have ended by `now` and have no recordset. */
export function missingPeriods(db: Database, table: Table, now: Date, most: number): Promise<DuePeriod[]> {
  return db.rows<DuePeriod>(sql`
    with run as (select * from millrace.recordset where table_id = ${table.id} and kind = 'run' and from_date < to_date),
    built as (select coalesce(range_agg(tstzrange(from_date, to_date)), '{}') as dates from run where status = 'complete'),
    attempt as (select distinct on (from_date) from_date, status from run order by from_date, id desc),
    due as (${isCalendar(table) ? calendarGapsSql(table, now) : variableGapsSql(table, now)})
    select due.from_date as "fromDate", due.to_date as "toDate", ${labelSql(table, sql`due.from_date`)} as label,
      attempt.status as earlier, null::integer as "replacesId"
    from due left join attempt using (from_date) order by due.from_date limit ${most}`);
}

/** The complete periods that include this day or come after it, oldest first. */
export function periodsFrom(db: Database, table: Table, day: string): Promise<DuePeriod[]> {
  return db.rows<DuePeriod>(sql`
    select from_date as "fromDate", to_date as "toDate", ${labelSql(table, sql`from_date`)} as label,
      status as earlier, id as "replacesId"
    from millrace.recordset where table_id = ${table.id} and kind = 'run' and status = 'complete' and deleted_at is null
      and from_date < to_date and to_date > ${day}::date::timestamptz order by from_date`);
}

function calendarGapsSql(table: Table, now: Date): Sql {
  const [unit, step] = [unitOf(table), stepOf(table)];
  const start = sql`date_trunc(${unit}, ${table.startDate}::timestamp)::timestamptz`;
  const end = sql`date_trunc(${unit}, ${instant(now)}::timestamp)::timestamptz`;
  return sql`
    select * from (
      select cut as from_date, lead(cut) over (partition by gap order by cut) as to_date
      from built, unnest(multirange(tstzrange(least(${start}, ${end}), ${end})) - dates) gap, lateral (
        select lower(gap) as cut union select upper(gap) union
        select midnight::timestamptz from generate_series(date_trunc(${unit}, lower(gap)::timestamp), upper(gap)::timestamp, ${step}) midnight
        where midnight::timestamptz between lower(gap) + ${SHIFT} and upper(gap) - ${SHIFT}
      ) cuts where upper(gap) - lower(gap) >= ${SHIFT}
    ) periods where to_date is not null`;
}

/** From the last To Date to now, and any period before it that was rolled back. */
function variableGapsSql(table: Table, now: Date): Sql {
  const last = sql`coalesce(upper(dates), ${table.startDate}::date::timestamptz)`;
  // A run that began later may have gone first.
  const end = sql`case when upper(dates) >= ${instant(now)} then date_trunc('milliseconds', clock_timestamp()) else ${instant(now)} end`;
  return sql`
    select * from (select ${last} as from_date, ${end} as to_date from built) next where from_date < to_date
    union all select lower(gap), upper(gap) from built,
      unnest((select range_agg(tstzrange(from_date, to_date)) from run where status = 'rolledBack')
        * multirange(tstzrange(least(${table.startDate}::date::timestamptz, ${last}), ${last})) - dates) gap`;
}

function unitOf({ period }: Table): string {
  return period === 'daily' ? 'day' : 'month';
}

function stepOf(table: Table): Sql {
  return sql`${`1 ${unitOf(table)}`}::interval`;
}
