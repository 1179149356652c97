import type { Database } from '../../platform/database/database.js';
import { LOCK_SPACE } from '../../platform/database/locks.js';
import { sql, type Sql } from '../../platform/sql.js';
import { UserError } from '../../platform/user-error.js';
import { isComputed, isPulled, type Pipe, type Table } from '../model.js';
import { pin, type Pin, type Range } from '../storage/pin.js';
import { recordsSql } from '../storage/records.js';
import { instant, isCalendar, labelSql, type Dates } from './calendar.js';

/** A pipe's part in building one recordset of `table`. It may belong to an In Memory table on the way. */
export interface Reading {
  readonly table: Table;
  readonly source: Table;
  readonly pipe: Pipe;
  readonly period?: Dates;
  /** A preview has none. */
  readonly run?: { readonly activityId: number; readonly importedId?: number };
}

/** Which of the source's recordsets the period can see. Null where it sees them all. */
export function seenSql({ table, source, pipe, period }: Reading): Sql | null {
  if (!period) return null;
  if (source.id === table.id) {
    const from = instant(period.fromDate);
    return pipe.readFutureData ? sql`from_date <> ${from}` : sql`coalesce(ordered_at, to_date) <= ${from}`;
  }
  const hidesFuture = isCalendar(table) && isCalendar(source) && !pipe.readFutureData;
  return hidesFuture ? sql`coalesce(ordered_at, to_date) <= ${instant(period.toDate)}` : null;
}

/** Whether each of the table's periods takes its records from the source's periods that lie within it. */
export function inStep({ table, source, pipe }: Reading): boolean {
  const fits = isCalendar(table) && (source.period === table.period || source.period === 'daily');
  return fits && source.id !== table.id && isComputed(source) && isPulled(pipe) && !pipe.readFutureData;
}

/** With `seenSql`, narrows a periodic source to the period itself. */
export function withinSql(reading: Reading): Sql[] {
  return reading.period && seenSql(reading) ? [sql`ordered_at > ${instant(reading.period.fromDate)}`] : [];
}

/** A self-updating source as the period saw it: what later periods have superseded is still active. */
export async function asItStood(db: Database, reading: Reading, range: Range): Promise<Pin> {
  const { source } = reading;
  const { later } = await db.row<{ later: string | null }>(sql`
    select range_agg(versions)::text as later from millrace.recordset
    where table_id = ${source.id} and status = 'complete' and ordered_at is not null and not ${seenSql(reading) ?? true}`);
  if (later === null) return pin(db, source.id, range);
  const whole = await pin(db, source.id, range, true);
  const { inForce } = await db.row<Pick<Pin, 'inForce'>>(
    sql`select (${whole.inForce}::int8multirange - ${later}::int8multirange)::text as "inForce"`,
  );
  const then = { ...whole, inForce, history: false };
  const { records } = await db.row<Pick<Pin, 'records'>>(
    sql`select count(*)::float8 as records from (${recordsSql(then, [])}) records`,
  );
  return { ...then, records };
}

/** Refuses a periodic source with a period that failed and has not been built since, unless the pipe allows that. */
export async function requireComplete(db: Database, reading: Reading): Promise<void> {
  const { table, source, pipe, run } = reading;
  if (!run || source.period === 'transactional' || source.id === table.id || pipe.allowIncompleteRecordsets) return;
  const [failed] = await db.rows<{ id: number; label: string }>(sql`
    select id, ${labelSql(source, sql`from_date`)} as label from millrace.recordset failed
    where table_id = ${source.id} and status = 'incomplete' and from_date < to_date and ${seenSql(reading) ?? true}
      and not exists (select from millrace.recordset built where built.table_id = failed.table_id and built.from_date = failed.from_date
        and built.completion is not null and (built.id > failed.id or built.status = 'complete'))
      and not ${isUnderwaySql(run.activityId)}
    order by from_date limit 1`);
  if (!failed) return;
  throw new UserError(
    `${table.name}, pipe ${pipe.name}: ${source.name} has an Incomplete recordset for ${failed.label}. Run ${source.name} to rebuild it, or tick Allow Incomplete Recordsets on the pipe.`,
  );
}

/**
 * Whether the source has yet to build a period within this one, which it will do when it next runs. One that failed is
 * left to Allow Incomplete Recordsets.
 */
export async function isBehind(db: Database, source: Table, period: Dates, activityId: number): Promise<boolean> {
  const [from, to] = [instant(period.fromDate), instant(period.toDate)];
  const start = sql`date_trunc(${source.period === 'daily' ? 'day' : 'month'}, ${source.startDate}::timestamp)::timestamptz`;
  const { behind } = await db.row<{ behind: boolean }>(sql`
    select not tstzrange(least(greatest(${from}, ${start}), ${to}), ${to}) <@ coalesce(range_agg(tstzrange(from_date, to_date)), '{}') as behind
    from millrace.recordset where table_id = ${source.id} and to_date > ${from} and from_date < ${to}
      and (status = 'complete' or status = 'incomplete' and not ${isUnderwaySql(activityId)})`);
  return behind;
}

/** True of an Incomplete recordset that another run is still building. */
function isUnderwaySql(ownActivityId: number): Sql {
  return sql`(activity_id <> ${ownActivityId} and activity_id in (select objid::integer from pg_locks
    where locktype = 'advisory' and classid = ${LOCK_SPACE.activity} and objsubid = 2
      and database = (select oid from pg_database where datname = current_database())))`;
}
