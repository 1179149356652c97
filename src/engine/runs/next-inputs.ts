import type { Database } from '../../platform/database/database.js';
import { sql } from '../../platform/sql.js';
import type { Model, Pipe, Table } from '../model.js';
import { missingPeriods, useTimeZone, type Dates } from '../periods/calendar.js';
import { pinInputs, type Building } from './pin-inputs.js';
import type { RunInput } from './reads.js';
import { unreadRoute } from './sources.js';
import { pendingFamilies } from './unread.js';

/**
 * What the table's next recordset would read, its feeders being as they are. With no period or recordset due, the last
 * one stands in. `db` is a transaction, which is left in the system's time zone.
 */
export async function nextInputs(db: Database, model: Model, table: Table): Promise<Dates & { inputs: RunInput[] }> {
  await useTimeZone(db, model.system.timeZone);
  const now = new Date();
  const period = table.period === 'transactional' ? undefined : await nextPeriod(db, table, now);
  const route = unreadRoute(model, table);
  const delivery = route ? await nextDelivery(db, table, route) : undefined;
  const inputs = await pinInputs(db, model, table, { period, delivery });
  return { fromDate: period?.fromDate ?? now, toDate: period?.toDate ?? now, inputs };
}

async function nextPeriod(db: Database, table: Table, now: Date): Promise<Dates | undefined> {
  const [due] = table.startDate === null ? [] : await missingPeriods(db, table, now, 1);
  if (due) return due;
  const [last] = await db.rows<Dates>(sql`
    select from_date as "fromDate", to_date as "toDate" from millrace.recordset
    where table_id = ${table.id} and status = 'complete' and ordered_at is not null order by ordered_at desc limit 1`);
  return last;
}

/** With none, the pipe reads its source's default range. */
async function nextDelivery(db: Database, table: Table, route: readonly Pipe[]): Promise<Building['delivery']> {
  const next = (await pendingFamilies(db, table, route.at(-1) as Pipe)).find(({ readerId }) => readerId === null);
  return next && { route, parentId: next.parentId, origin: next.origin };
}
