import type { Database } from '../../platform/database/database.js';
import { join, NOTHING, sql, type Sql } from '../../platform/sql.js';
import type { Table } from '../model.js';
import { column, segmentTable } from '../storage/physical.js';
import { pin } from '../storage/pin.js';
import { lockStoredTable } from '../storage/stored-table.js';
import { markCompleteSql } from './complete.js';
import { noteEffectsSql, setInForceSql } from './in-force.js';
import { requireStillActive, supersedeSql } from './supersede.js';

/**
 * Completes a recordset that amends the picture and does not replace it: a manual change, or an update by key. The
 * caller holds the table's shape, and checks the primary key before it commits.
 *
 * `staged` is read several times. It gives `_position` (their order), `_source` (a line, or null), `_deletes`, a column
 * for each stored attribute and, of the version that each one replaces, `_version`, `_place`, `_parent` and `_uid`: all
 * null for an insert.
 */
export async function amendRecords(db: Database, table: Table, recordsetId: number, staged: Sql): Promise<number> {
  const stored = await lockStoredTable(db, table.id);
  await requireStillActive(
    db,
    table,
    sql`select _version as version from (${staged}) staged where _version is not null`,
  );
  const latest = table.defaultDataRange === 'latest' ? (await pin(db, table.id, 'latest')).recordsetId : null;
  const columns = join(
    stored.shape.columns.map(({ id }) => sql`, ${column(id)}`),
    NOTHING,
  );
  const numbered = sql`select *, ${stored.lastVersion} + row_number() over (order by _position) as _new,
    coalesce(_parent, ${latest ?? -recordsetId}) as _family from (${staged}) staged`;
  const pairs = sql`select _version as version, _new as by_version from numbered where _version is not null
    union all select _new, _new from numbered where _deletes`;
  const { records, markers } = await db.row<{ records: number; markers: number }>(sql`
    with numbered as (${numbered}), added as (
      insert into ${segmentTable(stored.sharedSegmentId)} (_version, _place, _uid, _source, _recordset, _parent ${columns})
      select _new, coalesce(_place, _new), coalesce(_uid, _new), _source, ${recordsetId}, _family ${columns} from numbered
    ), superseded as (${supersedeSql(table.id, pairs)})
    select count(*)::integer as records, count(*) filter (where _deletes)::integer as markers from numbered`);
  const lastVersion = stored.lastVersion + records;
  const versions = sql`int8range(${stored.lastVersion + 1}, ${lastVersion + 1})`;
  const effects = sql`select _family as _parent, 1 as records, (_version is null)::integer - _deletes::integer as active
    from (${numbered}) numbered`;
  await db.execute(sql`
    ${markCompleteSql(stored, recordsetId, { lastVersion, records, markers, orderedAt: sql`null` })};
    ${noteEffectsSql(table.id, recordsetId, versions, effects)};
    ${setInForceSql(table.id, [recordsetId], true)}`);
  return records;
}
