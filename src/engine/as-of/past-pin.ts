import type { Database } from '../../platform/database/database.js';
import { NOTHING, sql, type Sql } from '../../platform/sql.js';
import { NotFoundError } from '../../platform/user-error.js';
import { counted } from '../../platform/wording.js';
import type { Table } from '../model.js';
import { currentPin } from '../reading/current-pin.js';
import { memoryOf } from '../reading/memory.js';
import { refuseIfOvertaken } from '../reading/overtaken.js';
import { pinChosen, type Pin, type Range } from '../storage/pin.js';
import { recordsSql } from '../storage/records.js';
import { idArray } from '../storage/segment.js';
import type { Moment } from './moment.js';
import { inForceSql, turnAt, type Turn } from './timeline.js';

export type PastRange = Exclude<Range, { readonly recordsetId: number }>;

/** Records that the table held at the moment have since been deleted. */
export class LostPastError extends NotFoundError {}

export interface Past extends Moment, Turn {
  readonly pinned: Pin;
  /** How many of its records have since been changed or deleted in place, and so are not as they were. */
  readonly overwritten: number;
}

/** The records that `pin` would have given at that moment, or a refusal if they are not all there. */
export async function pastOf(
  db: Database,
  table: Table,
  moment: Moment,
  range: PastRange,
  history = false,
): Promise<Past> {
  const { dataVersion } = await currentPin(db, table.id, table.defaultDataRange);
  const memory = memoryOf(db);
  const key = `past ${JSON.stringify([table.id, dataVersion, moment, range, history])}`;
  const known = memory.get<Past>(key);
  if (known) return known;
  const past = await db.snapshot((still) => find(still, table, moment, range, history)).catch(refuseIfOvertaken);
  memory.set(key, past, 4 * JSON.stringify(past).length);
  return past;
}

async function find(db: Database, table: Table, moment: Moment, range: PastRange, history: boolean): Promise<Past> {
  const turn = await turnAt(db, table.id, moment.instant);
  const then = thenSql(table.id, turn.eventId, range);
  const since = await db.row<Since>(sinceSql(table.id, turn.eventId, then, history));
  if (since.pruned) {
    throw new LostPastError(
      `${table.name} cannot be shown as of ${moment.label}, which is older than what retention has kept: its earlier records have been deleted.`,
    );
  }
  if (since.purged !== null) {
    throw new LostPastError(
      `${table.name} cannot be shown as of ${moment.label}: recordset ${since.purged} was later rolled back or rebuilt, and its records have been purged.`,
    );
  }
  const found = await pinChosen(db, table.id, chosenSql(then, range, history, since.hasDeleted), {
    ...{ history, keepsPlaces: !history, readsEmptied: true },
  });
  const pinned = since.hasDeleted ? { ...found, records: await countRecords(db, found) } : found;
  const { overwritten } = await db.row<{ overwritten: number }>(
    sql`select count(*)::integer as overwritten from (${overwrittenSql(pinned, moment)}) versions`,
  );
  return { ...moment, ...turn, pinned, overwritten };
}

export function overwrittenWarning({ name }: Table, past: Past | undefined): string | null {
  if (!past?.overwritten) return null;
  const records = `${counted(past.overwritten, 'record')} of ${name} ${past.overwritten === 1 ? 'was' : 'were'}`;
  return `${records} overwritten or deleted in place after ${past.label}, with Audit Manual Changes off. An overwritten record shows its later values, and a deleted one is missing. The audit has the old values.`;
}

/** The `version` of each pinned record that has been changed or deleted in place since the moment. */
export function overwrittenSql({ tableId, versions, inForce, history }: Pin, { instant }: Moment): Sql {
  // One that is deleted in place supersedes itself.
  const wasActive = sql`and not exists (select from millrace.supersession s where s.table_id = ${tableId}
    and s.version = o.version and s.by_version <> s.version and s.by_version <@ ${inForce}::int8multirange)`;
  return sql`select version from millrace.overwrite o
    where table_id = ${tableId} and time > ${instant} and version <@ ${versions}::int8multirange ${history ? NOTHING : wasActive}`;
}

/** Defines `standing`, the recordsets then in force; `latest`; and `part`, their effects on the range's families. */
function thenSql(tableId: number, eventId: number, range: PastRange): Sql {
  const inRange =
    range === 'all'
      ? true
      : range === 'latest'
        ? sql`parent_id < 0 or parent_id = (select id from latest)`
        : sql`${range.loose} and parent_id < 0 or parent_id = any (${idArray(range.parentIds)})`;
  return sql`with standing as materialized (
      select id, versions, ordered_at from (${inForceSql(tableId, eventId)}) ids join millrace.recordset using (id)
    ), latest as (select id from standing where ordered_at is not null order by ordered_at desc limit 1),
    part as materialized (
      select e.*, versions, bool_or(recordset_id = abs(parent_id)) over (partition by parent_id) as has_parent
      from standing join millrace.effect e on recordset_id = id where ${inRange}
    )`;
}

interface Since {
  readonly pruned: boolean;
  readonly purged: number | null;
  /** Deleting adjusts the stored counts for the present, which may leave those of the past a little out. */
  readonly hasDeleted: boolean;
}

/** Losing a version does no harm to a moment at which it was already superseded. */
function sinceSql(tableId: number, eventId: number, then: Sql, history: boolean): Sql {
  const losses = sql`millrace.timeline_loss loss where table_id = ${tableId} and event_id > ${eventId}`;
  const wasShown = sql`(recordset_id, parent_id) in (select recordset_id, parent_id from part where has_parent)
    and (${history} or not exists (select from standing where id = loss.by_id))`;
  return sql`${then}
    select exists (select from ${losses} and (${eventId === 0} or ${wasShown})) as pruned,
      (select min(id) from part join millrace.recordset r on id = recordset_id
        where has_parent and status <> 'complete' and deleted_at is not null and deleted_records > 0) as purged,
      exists (select from millrace.timeline_loss where table_id = ${tableId})
        or exists (select from millrace.overwrite where table_id = ${tableId}) as "hasDeleted"`;
}

function chosenSql(then: Sql, range: PastRange, history: boolean, countsLater: boolean): Sql {
  const parentIds = sql`coalesce(array_agg(distinct parent_id) filter (where has_parent and parent_id > 0), '{}')`;
  return sql`${then}, whole as (select coalesce(range_agg(versions), '{}') as in_force from standing)
    select (select id from latest where ${range === 'latest'}) as id, (select in_force from whole) as in_force,
      coalesce(range_agg(versions) filter (where has_parent), '{}') as versions,
      sum(${history ? sql`records` : sql`active_records`}) filter (where has_parent and ${!countsLater}) as records,
      ${range === 'all' ? sql`null::integer[]` : parentIds} as parent_ids, ${typeof range === 'string' || range.loose} as loose,
      coalesce(array_agg(distinct parent_id) filter (where not has_parent), '{}') as hidden_ids,
      md5(concat((select in_force from whole), ' ', ${JSON.stringify(range)}::text, ' ', (select id from latest))) as fingerprint
    from part`;
}

async function countRecords(db: Database, pinned: Pin): Promise<number> {
  const counted = sql`select count(*)::float8 as count from (${recordsSql(pinned, [])}) records`;
  return (await db.row<{ count: number }>(counted)).count;
}
