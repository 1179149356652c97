import type { Database } from '../../platform/database/database.js';
import { join, NOTHING, sql, type Sql } from '../../platform/sql.js';
import { keepAmended } from '../changes/kept.js';
import type { Table } from '../model.js';
import { column, segmentTable } from '../storage/physical.js';
import { lockStoredTable, type StoredTable } from '../storage/stored-table.js';
import { markCompleteSql, WORTH_ANALYZING } from './complete.js';
import { noteEffectsSql, setInForceSql } from './in-force.js';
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
  const records = await writeAmendment(db, table, stored, recordsetId, staged);
  await keepAmended(db, table, stored, recordsetId);
  return records;
}

interface Effect {
  readonly parentId: number;
  readonly records: number;
  readonly inserts: number;
  readonly markers: number;
}

/** As `amendRecords`, for a caller that has locked the table and found the replaced versions active since. */
export async function writeAmendment(
  db: Database,
  table: Table,
  stored: StoredTable,
  recordsetId: number,
  staged: Sql,
): Promise<number> {
  const columns = join(
    stored.shape.columns.map(({ id }) => sql`, ${column(id)}`),
    NOTHING,
  );
  const latest = sql`(select parent_id from millrace.family where in_force and parent_id = (select id from millrace.recordset
    where table_id = ${table.id} and status = 'complete' and ordered_at is not null order by ordered_at desc limit 1))`;
  const pairs = sql`select _version as version, _new as by_version from numbered where _version is not null
    union all select _new, _new from numbered where _deletes`;
  const effects = await db.rows<Effect>(sql`
    with numbered as (
      select *, ${stored.lastVersion} + row_number() over (order by _position) as _new,
        coalesce(_parent, ${table.defaultDataRange === 'latest' ? latest : null}, ${-recordsetId})::integer as _family
      from (${staged}) staged
    ), added as (
      insert into ${segmentTable(stored.sharedSegmentId)} (_version, _place, _uid, _source, _recordset, _parent ${columns})
      select _new, coalesce(_place, _new), coalesce(_uid, _new), _source, ${recordsetId}, _family ${columns} from numbered
    ), superseded as (${supersedeSql(table.id, pairs)})
    select _family as "parentId", count(*)::integer as records, count(*) filter (where _version is null)::integer as inserts,
      count(*) filter (where _deletes)::integer as markers
    from numbered group by _family`);
  const total = (count: keyof Effect): number => effects.reduce((sum, effect) => sum + effect[count], 0);
  const [records, markers] = [total('records'), total('markers')];
  const lastVersion = stored.lastVersion + records;
  const versions = sql`int8range(${stored.lastVersion + 1}, ${lastVersion + 1})`;
  const rows = effects.map((each) => sql`(${each.parentId}, ${each.records}, ${each.inserts - each.markers})`);
  const listed = sql`select * from (values ${join(rows)}) each (_parent, records, active)`;
  await db.execute(sql`
    ${markCompleteSql(stored, recordsetId, { lastVersion, records, markers, orderedAt: sql`null` })};
    ${records > 0 ? noteEffectsSql(table.id, recordsetId, versions, listed) : NOTHING};
    ${setInForceSql(table.id, [recordsetId], true)}`);
  // Planned on the old statistics, a page would read every amended record.
  if (records >= WORTH_ANALYZING) {
    await db.execute(sql`set local default_statistics_target = 20;
      analyze (skip_locked) ${segmentTable(stored.sharedSegmentId)}, millrace.supersession`);
  }
  return records;
}
