import { checkTable } from '../analysis/check-table.js';
import { enabledPipes, isComputed, tableOf, type Model, type Pipe, type Table } from '../model.js';
import { isCalendar, missingPeriods, useTimeZone } from '../periods/calendar.js';
import { knownDefinitionId } from '../recordsets/definition.js';
import type { Recordset } from '../recordsets/recordset.entity.js';
import { storesRecords } from '../relations/stores-records.js';
import { pinInputs } from './pin-inputs.js';
import { readsOf } from './reads.js';
import { computedWith, pipesRead, unreadRoute } from './sources.js';
import { pendingFamilies } from './unread.js';
import { idArray } from '../storage/segment.js';
import type { Database } from '../../platform/database/database.js';
import { sql } from '../../platform/sql.js';
import { UserError } from '../../platform/user-error.js';

/** Why a computed table's records are not what a run would now give. */
export interface Stale {
  readonly hasRun: boolean;
  readonly reason: string;
}

const QUARTER_HOUR_MS = 15 * 60_000;

type Newest = Pick<Recordset, 'definitionId' | 'reads' | 'outOfDate'>;

/** A table's own verdict stands while its definition, its sources' and all their data stay as they are. */
const verdicts = new WeakMap<Table, { readonly stamp: string; readonly stale: Stale | null }>();

/** By table. One that is fed by a table that is out of date is so too. */
export async function findStale(
  db: Database,
  model: Model<Table & { revision: number }>,
  tables: readonly Table[],
): Promise<Map<number, Stale>> {
  const reached = new Set(tables.filter(runs));
  for (const table of reached) for (const feeder of feedersOf(model, table)) reached.add(feeder);
  const partsOf = (table: Table): number[] => [table.id, ...pipesRead(model, table).map(({ sourceId }) => sourceId)];
  const versions = new Map(
    (
      await db.textRows(sql`
      select id, data_version from millrace.stored_table where id = any (${idArray([...reached].flatMap(partsOf))})`)
    ).map(([id, version]) => [Number(id), version]),
  );
  const found = new Map<number, Stale>();
  for (const table of reached) {
    const parts = partsOf(table).map((id) => `${tableOf(model, id).revision}:${versions.get(id)}`);
    // A period falls due on a quarter of an hour, in every time zone.
    const moment = isCalendar(table) ? Math.floor(Date.now() / QUARTER_HOUR_MS) : 0;
    const stamp = [model.system.timeZone, moment, ...parts].join();
    const known = verdicts.get(table);
    const stale = known?.stamp === stamp ? known.stale : await judge(db, model, table);
    verdicts.set(table, { stamp, stale });
    if (stale) found.set(table.id, stale);
  }
  for (let before = -1; before < found.size;) {
    before = found.size;
    for (const table of [...reached].filter(({ id }) => !found.has(id))) {
      const feeder = feedersOf(model, table).find(({ id }) => found.has(id));
      if (feeder) found.set(table.id, { hasRun: true, reason: `${feeder.name}, which feeds it, is out of date.` });
    }
  }
  return found;
}

function runs(table: Table): boolean {
  return table.enabled && isComputed(table) && storesRecords(table);
}

/** The tables that a run of this one would first bring up to date. */
function feedersOf(model: Model, table: Table): Table[] {
  return computedWith(model, table)
    .flatMap(enabledPipes)
    .filter((pipe) => !pipe.static)
    .map(({ sourceId }) => tableOf(model, sourceId))
    .filter((source) => source !== table && !source.static && runs(source));
}

async function judge(db: Database, model: Model, table: Table): Promise<Stale | null> {
  const [newest] = await db.rows<Newest>(sql`
    select definition_id as "definitionId", reads, out_of_date as "outOfDate" from millrace.recordset
    where table_id = ${table.id} and status = 'complete' and ordered_at is not null order by ordered_at desc limit 1`);
  if (!newest) return { hasRun: false, reason: 'It has not been run yet.' };
  // Its errors are what there is to say.
  if (computedWith(model, table).some((each) => checkTable(model, each).problems.length > 0)) return null;
  try {
    const reason = newest.outOfDate ?? (await whyStale(db, model, table, newest));
    return reason ? { hasRun: true, reason } : null;
  } catch (error) {
    if (error instanceof UserError) return { hasRun: true, reason: error.message };
    throw error;
  }
}

async function whyStale(db: Database, model: Model, table: Table, newest: Newest): Promise<string | false> {
  if (table.period !== 'transactional') {
    if (!isCalendar(table) || table.startDate === null) return false;
    const due = await db.transaction(async (zoned) => {
      await useTimeZone(zoned, model.system.timeZone);
      return missingPeriods(zoned, table, new Date(), 1);
    });
    return due.length > 0 && 'A finished period has not been built.';
  }
  const unread = unreadRoute(model, table)?.at(-1);
  if (unread) {
    const isPending = (await pendingFamilies(db, table, unread)).length > 0;
    return isPending && `${tableOf(model, unread.sourceId).name} has data that it has not read.`;
  }
  if ((await knownDefinitionId(db, model, table)) !== newest.definitionId)
    return 'Its definition has changed since it ran.';
  const pipes = new Map(pipesRead(model, table).map((pipe): [number, Pipe] => [pipe.id, pipe]));
  const changed = readsOf(await pinInputs(db, model, table, {})).find(
    ({ pipeId, tableId, fingerprint }) =>
      tableId !== table.id &&
      storesRecords(tableOf(model, tableId)) &&
      pipes.get(pipeId)?.dataToRead !== 'sameRun' &&
      !newest.reads.some((read) => read.pipeId === pipeId && read.fingerprint === fingerprint),
  );
  return changed !== undefined && `${tableOf(model, changed.tableId).name} has changed since it ran.`;
}
