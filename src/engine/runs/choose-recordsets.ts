import type { Database } from '../../platform/database/database.js';
import { join, sql, type Sql } from '../../platform/sql.js';
import { UserError } from '../../platform/user-error.js';
import type { DataToRead } from '../model.js';
import { isCalendar, offsetSql } from '../periods/calendar.js';
import { asItStood, inStep, seenSql, withinSql, type Reading } from '../periods/source-periods.js';
import { pin, type Pin } from '../storage/pin.js';

export interface Choice extends Reading {
  readonly mode: Exclude<DataToRead, 'unread'>;
}

/** Some of the source's runs and imports, counted from the newest. */
interface Wanted {
  readonly conditions?: readonly Sql[];
  readonly skip?: number;
  readonly take?: number | null;
  /** Inserts with no parent are read too. */
  readonly loose: boolean;
}

const MODES: Record<Choice['mode'], (choice: Choice) => Wanted> = {
  all: () => ({ loose: true }),
  // A missing day must not be filled with the day before, which would then be counted twice.
  latest: (choice) => ({ conditions: inStep(choice) ? withinSql(choice) : [], take: 1, loose: true }),
  previous: (choice) => ({ skip: isOwn(choice) ? 0 : 1, take: 1, loose: true }),
  allPrevious: (choice) => ({ skip: isOwn(choice) ? 0 : 1, loose: true }),
  sameRun: (choice) => ({
    conditions: [
      sql`(activity_id = ${choice.run?.activityId ?? null} or id = ${choice.run?.importedId ?? null})`,
      ...(isOwn(choice) ? [] : withinSql(choice)),
    ],
    loose: false,
  }),
  custom,
};

/** Pins what a pipe's Data to Read chooses. `known` holds the pins of the table's other pipes. */
export async function pinChosen(db: Database, choice: Choice, known: Map<string, Pin>): Promise<Pin> {
  const { source, pipe, mode } = choice;
  const seen = seenSql(choice);
  const wanted = MODES[mode](choice);
  const { conditions = [], skip = 0, take = null } = wanted;
  const query = sql`select id, deleted_at is not null as deleted from millrace.recordset
    where table_id = ${source.id} and status = 'complete' and ordered_at is not null and ${join([seen ?? true, ...conditions], sql` and `)}
    order by ordered_at desc offset ${skip} limit ${take}`;
  const key = `${query.text} ${wanted.loose} ${pipe.includeHistory}`;
  const isWhole = !seen && (mode === 'all' || mode === 'latest');
  const pinned =
    known.get(key) ??
    (await (isWhole ? pin(db, source.id, mode, pipe.includeHistory) : pinListed(db, choice, query, wanted)));
  known.set(key, pinned);
  return pinned;
}

async function pinListed(db: Database, choice: Choice, query: Sql, { loose }: Wanted): Promise<Pin> {
  const { table, source, pipe, mode, period } = choice;
  for (;;) {
    const found = await db.rows<{ id: number; deleted: boolean }>(query);
    const gone = period && mode !== 'all' && mode !== 'allPrevious' && found.find(({ deleted }) => deleted);
    if (gone) {
      throw new UserError(
        `${table.name}, pipe ${pipe.name}: retention has deleted recordset ${gone.id} of ${source.name}, which this period would read. Start from a later date.`,
      );
    }
    const range = { parentIds: found.map(({ id }) => id), loose };
    const pinned = await (source.supersedePipeId !== null && !pipe.includeHistory && seenSql(choice)
      ? asItStood(db, choice, range)
      : pin(db, source.id, range, pipe.includeHistory));
    // Otherwise one was rolled back or swapped between the two statements.
    if (pinned.parentIds?.length === found.length) return pinned;
  }
}

/** Offsets count days or months where the table has them, and otherwise the source's recordsets. Earlier is negative. */
function custom(choice: Choice): Wanted {
  const { table, pipe, period } = choice;
  const { fromOffset, toOffset, maxRecordsets } = pipe;
  if (period && isCalendar(table)) {
    const from = fromOffset !== null && offsetSql(table, period.fromDate, fromOffset);
    const to = toOffset !== null && offsetSql(table, period.toDate, toOffset);
    const conditions = [
      ...(from ? [sql`(to_date > ${from} or from_date >= ${from})`] : []),
      ...(to ? [sql`from_date < ${to}`] : []),
    ];
    return { conditions, take: maxRecordsets, loose: conditions.length === 0 };
  }
  const newest = isOwn(choice) ? -1 : 0;
  const last = Math.min(toOffset ?? newest, newest);
  const take = Math.min(fromOffset === null ? Infinity : Math.max(0, last - fromOffset + 1), maxRecordsets ?? Infinity);
  return { skip: newest - last, take: Number.isFinite(take) ? take : null, loose: true };
}

function isOwn({ table, source }: Reading): boolean {
  return table.id === source.id;
}
