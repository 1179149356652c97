import type { Database } from '../../platform/database/database.js';
import { sql } from '../../platform/sql.js';
import { UserError } from '../../platform/user-error.js';
import { counted, formatCount } from '../../platform/wording.js';
import { tableOf, type Table } from '../model.js';
import { setInForceSql } from '../recordsets/in-force.js';
import type { Builder } from '../runs/builder.js';
import { isInMemory, pipesRead, readsItself } from '../runs/sources.js';
import { idArray } from '../storage/segment.js';
import { lockStoredTable } from '../storage/stored-table.js';
import { instant, missingPeriods, periodsFrom, type DuePeriod } from './calendar.js';
import { inStep, isBehind } from './source-periods.js';

/** Ten years of days. More is a slip in the Start Date. */
export const MOST_PERIODS = 3700;

/** Each one holds a few of PostgreSQL's locks until all are swapped in, and it has some 6,400 unless told otherwise. */
export const MOST_PERIODS_AT_ONCE = 1000;

const WAS = { incomplete: 'was Incomplete', rolledBack: 'had been rolled back' } as const;

/** Builds each period that is due, oldest first. `turn` holds the table's turn, in the system's time zone. */
export async function buildPeriods(turn: Database, builder: Builder): Promise<void> {
  const { table, startedAt, orders } = builder;
  const missing = await missingPeriods(turn, table, startedAt, MOST_PERIODS + 1);
  if (missing.length > MOST_PERIODS) {
    throw new UserError(
      `${table.name} has more than ${formatCount(MOST_PERIODS)} periods to build, which is the most for one run. Move its Start Date, ${table.startDate}, later.`,
    );
  }
  const again = orders.from === undefined ? [] : await periodsFrom(turn, table, orders.from);
  const [first, last] = [again[0]?.fromDate, again.at(-1)?.fromDate];
  const among = missing.filter(({ fromDate }) => first && last && fromDate > first && fromDate < last);
  const together = [...again, ...among].sort((a, b) => a.fromDate.getTime() - b.fromDate.getTime());
  if (together.length > MOST_PERIODS_AT_ONCE) {
    throw new UserError(
      `Re-run From ${orders.from} would rebuild ${counted(together.length, 'period')} of ${table.name}, and the most is ${formatCount(MOST_PERIODS_AT_ONCE)}. Choose a later date, or roll them back and run again.`,
    );
  }
  await catchUp(
    turn,
    builder,
    missing.filter(({ fromDate }) => first && fromDate < first),
  );
  if (first) await rerun(builder, together);
  await catchUp(
    turn,
    builder,
    missing.filter(({ fromDate }) => !last || fromDate > last),
  );
}

async function catchUp(turn: Database, builder: Builder, periods: readonly DuePeriod[]): Promise<void> {
  const { model, table, orders } = builder;
  const isChained = table.period === 'variable' || readsItself(model, table);
  let firstBuilt: DuePeriod | undefined;
  for (const period of periods) {
    const late = await lateSource(turn, builder, period);
    if (late) {
      builder.leftUnbuilt = true;
      await builder.log('warning', `${table.name} stops before ${period.label}, which ${late.name} has not built yet.`);
      break;
    }
    try {
      if (await buildPeriod(turn, builder, period)) firstBuilt ??= period;
      else if (isChained) break;
    } catch (error) {
      if (!orders.mayFail || builder.cancelled || !(error instanceof UserError)) throw error;
      builder.leftUnbuilt = true;
      await builder.log('warning', `${[error.message, ...error.details].join(' ')} Its readers skip that period.`);
      if (isChained) break;
    }
  }
  if (firstBuilt && orders.from === undefined && readsItself(model, table))
    await warnOfLater(turn, builder, firstBuilt);
}

/** `db` sees what the run has built so far. It is also the one that is built in, if `atOnce`. */
async function buildPeriod(db: Database, builder: Builder, period: DuePeriod, atOnce = false): Promise<boolean> {
  const { fromDate, toDate, replacesId, label, earlier } = period;
  const { name } = builder.table;
  try {
    const inputs = await builder.pin(db, { period });
    if (!(await builder.build({ fromDate, toDate, replacesId, label, inputs }, atOnce ? db : undefined))) return false;
  } catch (error) {
    if (error instanceof UserError) error.message = `${error.message} (Building ${name} for ${label}.)`;
    throw error;
  }
  if (earlier && earlier !== 'complete')
    await builder.log('info', `Rebuilt ${name} for ${label}, which ${WAS[earlier]}.`);
  return true;
}

async function rerun(builder: Builder, periods: readonly DuePeriod[]): Promise<void> {
  const { table } = builder;
  const oldIds = periods.flatMap(({ replacesId }) => replacesId ?? []);
  await builder.atOnce(async (db) => {
    // What the old periods superseded must be active again before the first is rebuilt.
    if (table.supersedePipeId !== null) await takeOut(db, table, oldIds);
    for (const period of periods) {
      const late = await lateSource(db, builder, period);
      if (late) throw new UserError(`${table.name} cannot be rebuilt for ${period.label}, which ${late.name} lacks.`);
      await buildPeriod(db, builder, period, true);
    }
    await db.execute(sql`
      update millrace.recordset old set replaced_by = new.id from millrace.recordset new
      where old.id = any (${idArray(oldIds)}) and old.replaced_by is null
        and new.table_id = old.table_id and new.status = 'complete' and new.kind = 'run' and new.from_date = old.from_date`);
  });
  await builder.log(
    'info',
    `Rebuilt ${counted(periods.length, 'period')} of ${table.name}, from ${periods[0]?.label}.`,
  );
}

async function takeOut(db: Database, table: Table, ids: readonly number[]): Promise<void> {
  await lockStoredTable(db, table.id);
  await db.execute(sql`
    update millrace.recordset set status = 'rolledBack', rolled_back_at = clock_timestamp() where id = any (${idArray(ids)});
    ${setInForceSql(table.id, ids, false)}`);
}

/** Built now, the period would stay short of this source's records for good. */
async function lateSource(
  db: Database,
  { model, table, activityId }: Builder,
  period: DuePeriod,
): Promise<Table | null> {
  for (const pipe of pipesRead(model, table)) {
    const source = tableOf(model, pipe.sourceId);
    const willCome = source.enabled && !isInMemory(source) && inStep({ table, source, pipe });
    if (willCome && (await isBehind(db, source, period, activityId))) return source;
  }
  return null;
}

async function warnOfLater(db: Database, builder: Builder, { toDate, label }: DuePeriod): Promise<void> {
  const { table, activityId } = builder;
  const { later } = await db.row<{ later: number }>(sql`
    select count(*)::integer as later from millrace.recordset where table_id = ${table.id} and status = 'complete'
      and kind = 'run' and ordered_at > ${instant(toDate)} and activity_id <> ${activityId}`);
  if (later === 0) return;
  await builder.log(
    'warning',
    `${table.name} reads itself, and has ${counted(later, 'later period')} from before ${label} was built. Use Re-run From to bring them into line.`,
  );
}
