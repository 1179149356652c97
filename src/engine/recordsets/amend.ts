import type { Database } from '../../platform/database/database.js';
import { join, NOTHING, sql, type Sql } from '../../platform/sql.js';
import { followKept, keepAmended } from '../changes/kept.js';
import type { Table } from '../model.js';
import { column, segmentTable } from '../storage/physical.js';
import { pin } from '../storage/pin.js';
import { withProperties } from '../storage/properties.js';
import { lockStoredTable, type StoredTable } from '../storage/stored-table.js';
import { markCompleteSql, WORTH_ANALYZING } from './complete.js';
import { noteEffectsSql, setInForceSql, type Effect } from './in-force.js';
import { requireStillActive, supersedeSql } from './supersede.js';

/**
 * Completes a recordset that amends the picture and does not replace it, such as an update by key. The caller holds
 * the table's shape, and checks the primary key before it commits.
 *
 * `staged` is read several times. It gives `_position` (their order), `_source` (a line, or null), `_deletes`, a column
 * for each stored attribute and, of the version that each one replaces, `_version`, `_place`, `_parent` and `_uid`: all
 * null for an insert.
 */
export async function amendRecords(db: Database, table: Table, recordsetId: number, staged: Sql): Promise<number> {
  const stored = await lockStoredTable(db, table.id);
  const replaced = sql`select _version as version, _parent as parent from (${staged}) staged where _version is not null`;
  await requireStillActive(db, table, replaced);
  await followKept(db, table, stored);
  const latestId = table.defaultDataRange === 'latest' ? (await pin(db, table.id, 'latest')).recordsetId : null;
  const insertsInto = latestId ?? -recordsetId;
  const tallies = await db.rows<Tally>(sql`
    select coalesce(_parent, ${insertsInto})::integer as "parentId", count(*)::integer as records,
      count(*) filter (where _version is null)::integer as inserts, count(*) filter (where _deletes)::integer as markers
    from (${staged}) staged group by 1`);
  const records = await withProperties(db, table, () =>
    writeAmendment(db, stored, { recordsetId, staged, insertsInto, tallies }),
  );
  await keepAmended(db, table, stored, recordsetId);
  return records;
}

/** How many of an amendment's records belong to one family, and how many of those are inserts and DELETE markers. */
export interface Tally {
  readonly parentId: number;
  readonly records: number;
  readonly inserts: number;
  readonly markers: number;
}

export interface Amendment {
  readonly recordsetId: number;
  readonly staged: Sql;
  /** The family that takes the new records. */
  readonly insertsInto: number;
  readonly tallies: readonly Tally[];
  /** It lists a few records in the statement, so planning it would take longer than running it. */
  readonly isBrief?: boolean;
}

/** Writes it in one round trip. The caller has locked the table, and found the replaced versions active since. */
export async function writeAmendment(db: Database, stored: StoredTable, amendment: Amendment): Promise<number> {
  const { recordsetId, staged, insertsInto, tallies } = amendment;
  const columns = join(
    stored.shape.columns.map(({ id }) => sql`, ${column(id)}`),
    NOTHING,
  );
  const total = (count: keyof Tally): number => tallies.reduce((sum, tally) => sum + tally[count], 0);
  const [records, markers] = [total('records'), total('markers')];
  const lastVersion = stored.lastVersion + records;
  const pairs = sql`select _version as version, _new as by_version from numbered where _version is not null
    ${markers > 0 ? sql`union all select _new, _new from numbered where _deletes` : NOTHING}`;
  const effects = tallies.map((tally): Effect => ({ ...tally, active: tally.inserts - tally.markers }));
  const statements = sql`
    with numbered as (
      select *, ${stored.lastVersion} + row_number() over (order by _position) as _new from (${staged}) staged
    ), superseded as (${supersedeSql(stored.id, pairs)})
    insert into ${segmentTable(stored.sharedSegmentId)} (_version, _place, _uid, _source, _recordset, _parent ${columns})
    select _new, coalesce(_place, _new), coalesce(_uid, _new), _source, ${recordsetId}, coalesce(_parent, ${insertsInto}) ${columns}
    from numbered;
    ${markCompleteSql(stored, recordsetId, { lastVersion, records, markers, orderedAt: sql`null` })};
    ${noteEffectsSql(stored.id, recordsetId, sql`int8range(${stored.lastVersion + 1}, ${lastVersion + 1})`, effects)};
    ${setInForceSql(stored.id, [recordsetId], true)}`;
  await (amendment.isBrief ? db.prepared(statements) : db.execute(statements));
  // Planned on the old statistics, a page would read every amended record.
  if (records >= WORTH_ANALYZING) {
    await db.execute(sql`set local default_statistics_target = 20;
      analyze (skip_locked) ${segmentTable(stored.sharedSegmentId)}, millrace.supersession`);
  }
  return records;
}
