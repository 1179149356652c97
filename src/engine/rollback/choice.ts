import { parseValue } from '../../formats/parse-value.js';
import type { Database } from '../../platform/database/database.js';
import { sql, type Sql } from '../../platform/sql.js';
import { NotFoundError, UserError } from '../../platform/user-error.js';
import { counted, quoted } from '../../platform/wording.js';
import { storesNothing } from '../collecting/collector.js';
import { tableOf, type Model, type Table } from '../model.js';
import { membersWhere, STANDING, type Member } from './member.js';

export type TableChoice =
  | { readonly last: number }
  | { readonly toRun: number }
  | { readonly after: string }
  | { readonly all: true }
  | { readonly recordset: number }
  | { readonly revertTo: number };

/** What someone asks to roll back: some of a table's recordsets, or a whole run in every table that it wrote. */
export type Choice = (TableChoice & { readonly tableId: number }) | { readonly run: number };

/** The recordsets that the choice itself names, newest first. */
export async function chosenRecordsets(db: Database, model: Model, choice: Choice): Promise<Member[]> {
  if ('run' in choice) return ofRun(db, choice.run);
  const table = tableOf(model, choice.tableId);
  if (table.collects) throw new UserError(storesNothing(table));
  if ('last' in choice) return last(db, table, choice.last);
  if ('recordset' in choice) return [await named(db, table, choice.recordset)];
  return membersWhere(db, sql`r.table_id = ${table.id} and ${STANDING} and ${await reach(db, model, table, choice)}`);
}

async function reach(db: Database, model: Model, table: Table, choice: TableChoice): Promise<Sql> {
  if ('after' in choice) return fromDateAfter(choice.after, model.system.timeZone);
  if ('revertTo' in choice) return sql`r.completion > ${(await named(db, table, choice.revertTo)).completion}`;
  if (!('toRun' in choice)) return sql`true`;
  const { first } = await db.row<{ first: number | null }>(sql`
    select min(completion) as first from millrace.recordset r
    where activity_id = ${choice.toRun} and table_id = ${table.id} and ${STANDING}`);
  if (first === null) throw new NotFoundError(`${table.name} has no complete recordset from run ${choice.toRun}.`);
  return sql`r.completion >= ${first}`;
}

async function ofRun(db: Database, activityId: number): Promise<Member[]> {
  const { running } = await db.row<{ running: boolean }>(
    sql`select exists (select from millrace.activity where id = ${activityId} and finished_at is null) as running`,
  );
  if (running) throw new UserError(`Run ${activityId} has not ended. Wait for it, or cancel it first.`);
  const made = await membersWhere(db, sql`r.activity_id = ${activityId} and ${STANDING}`);
  if (made.length === 0) throw new NotFoundError(`Run ${activityId} has no complete recordset to roll back.`);
  return made;
}

/** One that was swapped out counts, so that the last two are what the last one would be twice over. */
async function last(db: Database, table: Table, count: number): Promise<Member[]> {
  if (!Number.isSafeInteger(count) || count < 1)
    throw new UserError('The number to roll back must be a whole number, 1 or more.');
  const newest = (which: Sql): Sql => sql`(select id, completion from millrace.recordset
    where table_id = ${table.id} and ${which} and deleted_at is null order by completion desc limit ${count})`;
  const both = sql`${newest(sql`status = 'complete'`)} union all ${newest(sql`replaced_by is not null and rollback_id is null`)}`;
  const found = await membersWhere(
    db,
    sql`r.id in (select id from (${both}) each order by completion desc limit ${count})`,
  );
  if (found.length === count) return found;
  const held = found.length === 0 ? 'no complete recordset' : `only ${counted(found.length, 'complete recordset')}`;
  const { pruned } = await db.row<{ pruned: boolean }>(sql`
    select exists (select from millrace.recordset where table_id = ${table.id} and status = 'complete' and deleted_at is not null) as pruned`);
  const why = pruned ? ' Its older ones were deleted by retention.' : '';
  throw new UserError(`${table.name} has ${held}, so ${count} cannot be rolled back.${why}`);
}

async function named(db: Database, table: Table, id: number): Promise<Member> {
  const [found] = await membersWhere(db, sql`r.table_id = ${table.id} and r.id = ${id}`);
  if (!found) throw new NotFoundError(`${table.name} has no recordset ${id}.`);
  if (found.status === 'incomplete') throw new UserError(`Recordset ${id} is Incomplete, and nothing reads it.`);
  if (found.rollbackId !== null) throw new UserError(`Recordset ${id} has already been rolled back.`);
  if (found.deleted) throw new UserError(`Recordset ${id} has been deleted by retention.`);
  return found;
}

/** A day stands for all its hours, as it does in a filter. */
function fromDateAfter(text: string, timeZone: string): Sql {
  const type = text.includes(':') ? 'datetime' : 'date';
  const parsed = parseValue(text.trim(), { type }, timeZone);
  if ('reason' in parsed) throw new UserError(`${quoted(text)} ${parsed.reason}. Write a date as 2026-03-31.`);
  return sql`${type === 'date' ? sql`(r.from_date at time zone ${timeZone})::date` : sql`r.from_date`} > ${parsed.value}`;
}
