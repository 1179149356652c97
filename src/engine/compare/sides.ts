import type { Context } from '../../platform/context.js';
import type { Database } from '../../platform/database/database.js';
import { sql, type Sql } from '../../platform/sql.js';
import { NotFoundError, UserError } from '../../platform/user-error.js';
import { momentAt, readMoment, writeMoment, type Moment } from '../as-of/moment.js';
import { LostPastError, overwrittenWarning, type PastRange } from '../as-of/past-pin.js';
import { momentsAround } from '../as-of/timeline.js';
import type { Model, Table } from '../model.js';
import { select, type Selection } from '../reading/selection.js';
import { Recordset } from '../recordsets/recordset.entity.js';

/** Each is a recordset's id, a moment, or `now`. Unless given, `to` is the latest, and `from` is what came before it. */
export interface Ends {
  readonly from?: string;
  readonly to?: string;
}

export const RECORDSET_ID = /^\d{1,9}$/;

export interface Side extends Selection {
  /** Such as "recordset 12". */
  readonly label: string;
  /** Where it is one run or import. */
  readonly recordset?: Recordset;
}

export interface Sides {
  readonly before: Side;
  readonly after: Side;
  /** What a reader must know to judge the result. */
  readonly warnings: readonly string[];
}

type End = Recordset | Moment | 'now';

/**
 * Runs and imports are set side by side, each with its corrections. A recordset that only amends the table means
 * nothing by itself, so then both sides are the whole table at a moment. So they are if each recordset `addsUp`.
 */
export async function chooseSides(
  context: Context,
  model: Model,
  table: Table,
  ends: Ends,
  addsUp: boolean,
): Promise<Sides> {
  const chooser = new Chooser(context, model, table);
  const present = await chooser.whole('now');
  const [from, named] = [await chooser.end(ends.from), await chooser.end(ends.to)];
  const to = named ?? (await newest(context.db, table)) ?? (from && 'now');
  if (!to) throw new NotFoundError(`${table.name} has no complete recordset to compare.`);
  const standsAlone = (end: End): end is Recordset =>
    end instanceof Recordset && end.orderedAt !== null && table.supersedePipeId === null && !addsUp;
  let sides: [Side, Side];
  if (standsAlone(to) && (!from || standsAlone(from))) {
    sides = [await chooser.family(from ?? (await previous(context.db, to))), await chooser.family(to)];
  } else if (from) {
    sides = [await chooser.whole(from), named ? await chooser.whole(named) : present];
  } else if (to instanceof Recordset) {
    const range = named && (await amendedRange(context.db, table, to));
    sides = [await chooser.around(to, 'before', range), named ? await chooser.around(to, 'after', range) : present];
  } else {
    throw new UserError('Say what to compare that moment with: a recordset, or another moment.');
  }
  const warnings = sides.flatMap(({ past }) => overwrittenWarning(table, past) ?? []);
  if (!from && standsAlone(to) && !sides[0].recordset)
    warnings.push(`${table.name} has no run or import before recordset ${to.id}, so all its records count as added.`);
  if (isReversed(...sides))
    warnings.push(
      `From (${sides[0].label}) is later than To (${sides[1].label}), so the changes are shown in reverse.`,
    );
  for (const { instant, label } of [from, named].filter(isMoment))
    if (Date.parse(writeMoment(instant)) > Date.now())
      warnings.push(`${label} is still to come, so ${table.name} is taken as it stands now. A day stands for its end.`);
  return { before: sides[0], after: sides[1], warnings: [...new Set(warnings)] };
}

function isMoment(end: End | undefined): end is Moment {
  return typeof end === 'object' && !(end instanceof Recordset);
}

function isReversed(before: Side, after: Side): boolean {
  if (after.recordset) return Number(before.recordset?.orderedAt) > Number(after.recordset.orderedAt);
  // With no `past` it is the present.
  return after.past?.later != null && (before.past?.eventId ?? Infinity) > after.past.eventId;
}

class Chooser {
  constructor(
    private readonly context: Context,
    private readonly model: Model,
    private readonly table: Table,
  ) {}

  async end(given: string | undefined): Promise<End | undefined> {
    const { context, model, table } = this;
    const text = given?.trim().toLowerCase();
    if (!given || !text) return undefined;
    if (text === 'now') return text;
    if (!RECORDSET_ID.test(text)) return readMoment(context.db, model.system, given);
    const recordset = await context.db.manager.findOneBy(Recordset, { id: Number(text), tableId: table.id });
    if (!recordset) throw new NotFoundError(`${table.name} has no recordset ${text}.`);
    if (recordset.completion === null) throw new UserError(`Recordset ${text} is Incomplete, and nothing reads it.`);
    return recordset;
  }

  async whole(end: End): Promise<Side> {
    if (end instanceof Recordset) return this.around(end, 'after');
    const asOf = end === 'now' ? undefined : end;
    return { ...(await select(this.context, this.table, { asOf })), label: asOf?.label ?? 'now' };
  }

  async around(recordset: Recordset, side: 'before' | 'after', range?: PastRange): Promise<Side> {
    const moments = await momentsAround(this.context.db, recordset, 'completion');
    const asOf = momentAt(this.model.system, moments[side]);
    const label = `just ${side} recordset ${recordset.id}`;
    return { ...(await select(this.context, this.table, { asOf, range })), label };
  }

  /** One that has been rolled back or rebuilt is taken as it last stood. */
  async family(recordset: Recordset | null): Promise<Side> {
    const { context, model, table } = this;
    const range = { parentIds: recordset ? [recordset.id] : [], loose: table.defaultDataRange === 'latest' };
    if (!recordset) return { ...(await select(context, table, { range })), label: 'nothing' };
    await this.requireKept(recordset);
    const left = recordset.status === 'complete' ? undefined : await momentsAround(context.db, recordset, 'leaving');
    const asOf = left && momentAt(model.system, left.before);
    return { ...(await select(context, table, { range, asOf })), label: `recordset ${recordset.id}`, recordset };
  }

  private async requireKept({ id, status, deletedAt }: Recordset): Promise<void> {
    const lost = sql`select from millrace.family where parent_id = ${id} and deleted_records > 0`;
    const subject = `Recordset ${id} of ${this.table.name} cannot be compared`;
    if (deletedAt && status !== 'complete')
      throw new LostPastError(`${subject}: it was rolled back or rebuilt, and its records have been purged.`);
    if ((await this.context.db.rows(lost)).length > 0)
      throw new LostPastError(`${subject}: retention has deleted ${deletedAt ? 'its' : 'some of its'} records.`);
  }
}

/** The latest run or import, or else the last manual change. */
function newest(db: Database, table: Table): Promise<Recordset | null> {
  const order = sql`order by kind = 'manual', coalesce(ordered_at, completed_at) desc, completion desc`;
  return firstComplete(db, table.id, order);
}

function previous(db: Database, { id, tableId }: Recordset): Promise<Recordset | null> {
  const isEarlier = sql`ordered_at < (select ordered_at from millrace.recordset where id = ${id})`;
  return firstComplete(db, tableId, sql`and ${isEarlier} order by ordered_at desc`);
}

async function firstComplete(db: Database, tableId: number, rest: Sql): Promise<Recordset | null> {
  const [found] = await db.rows<{ id: number }>(
    sql`select id from millrace.recordset where table_id = ${tableId} and status = 'complete' ${rest} limit 1`,
  );
  return found ? db.manager.findOneBy(Recordset, found) : null;
}

/** A correction of an earlier run or import would not show in Latest. */
async function amendedRange(db: Database, table: Table, { id }: Recordset): Promise<PastRange | undefined> {
  if (table.defaultDataRange === 'all') return undefined;
  const { parentIds } = await db.row<{ parentIds: number[] }>(
    sql`select array(select parent_id from millrace.effect where recordset_id = ${id} and parent_id > 0) as "parentIds"`,
  );
  return parentIds.length === 1 && parentIds[0] !== id ? { parentIds, loose: true } : undefined;
}
