import { DATA_SCHEMA } from '../../platform/database/schemas.js';
import { identifier, join, NOTHING, sql, type Sql } from '../../platform/sql.js';
import { isText, storageType } from '../../platform/value-type.js';
import { UID } from '../model.js';
import { column, segmentTable } from './physical.js';
import { valueSql, versionSql, type Segment } from './segment.js';
import type { Shape, StoredColumn } from './shape.js';

/*
 * Replacing a view waits for its readers, so no writer may have to. The view therefore asks the catalogue, under its
 * reader's own snapshot, which segments and versions count. It lists the segments that did when it was last replaced,
 * and reads any other through a function, which is slower. So it is always right, and refreshing it is only for speed.
 */

/** A segment, and the text by which the catalogue tells whether it still has the columns that the view names. */
export interface Listed extends Segment {
  readonly signature: string;
}

export interface ViewColumn extends StoredColumn {
  readonly name: string;
}

/** It also marks the view as Millrace's own, whatever it is renamed to. */
export function unlistedFunction(tableId: number): Sql {
  return identifier(DATA_SCHEMA, `unlisted${tableId}`);
}

export function viewSql(tableId: number, shape: Shape, columns: readonly ViewColumn[], listed: readonly Listed[]): Sql {
  const arms = listed.flatMap((segment) => {
    const values = columns.map((each) => sql`${valueSql(segment, each)} as ${column(each.id)}`);
    const scan = sql`select ${join(values)} from ${segmentTable(segment.id)} stored`;
    const shown = (amended: boolean): Sql => sql`millrace.shows(${segment.id}, ${segment.signature}, ${amended})`;
    const isActive = isActiveSql(tableId, versionSql(segment));
    // Most large recordsets have no superseded record, and are read as they are.
    if (segment.own) return [sql`${scan} where ${shown(false)}`, sql`${scan} where ${shown(true)} and ${isActive}`];
    return sql`${scan}, ${inRangeSql(tableId, shape)} and ${shown(false)} and ${isActive}`;
  });
  const types = columns.map((each) => sql`${column(each.id)} ${storageType(each)}`);
  const unlisted = sql`select * from ${unlistedFunction(tableId)}(array[${join(listed.map(({ signature }) => signature))}])
    as unlisted (${join(types)})`;
  const named = columns.map(
    ({ id, type, name }) =>
      sql`${column(id)} ${isText(type) ? sql`collate "default"` : NOTHING} as ${identifier(name)}`,
  );
  return sql`select ${join(named)} from (${join([...arms, unlisted], sql` union all `)}) records`;
}

/** Ends a `from` list, and begins the `where` clause, for the shared segment. */
function inRangeSql(tableId: number, { range }: Shape): Sql {
  const inForce = sql`where t.id = ${tableId} and coalesce(_version <@ t.active_versions, false)`;
  return range === 'all'
    ? sql`millrace.stored_table t ${inForce} and not exists (select from millrace.family
        where table_id = ${tableId} and parent_id = _parent and not in_force and records > 0)`
    : sql`millrace.stored_table t, millrace.latest_parent(${tableId}) latest ${inForce}
        and coalesce(_parent = latest or _parent < 0, false)`;
}

function isActiveSql(tableId: number, version: Sql): Sql {
  return sql`not exists (select from millrace.supersession superseding, millrace.stored_table holder
    where holder.id = ${tableId} and superseding.table_id = ${tableId} and superseding.version = ${version}
      and coalesce(superseding.by_version <@ holder.active_versions, false))`;
}

export function createUnlistedFunctionSql(tableId: number, columns: readonly ViewColumn[]): Sql {
  const values = columns.map((each) =>
    each.id === UID.id
      ? sql`case when s.carries_uids then 'coalesce(_uid, _position + $1)' else '_position + $1' end`
      : sql`case when ${each.id} = any (s.attribute_ids) then ${column(each.id).text} else ${`null::${storageType(each).text}`} end`,
  );
  const body = sql`declare s record; begin
    for s in select segment.*, has_superseded from millrace.shown_segment shown join millrace.segment using (id)
      where shown.table_id = ${tableId} and signature <> all (listed)
    loop
      return query execute format('select %s from %I.%I stored where %s',
        array_to_string(array[${join(values)}], ', '), ${DATA_SCHEMA}, 's' || s.id,
        case when s.has_superseded then ${isActiveSql(tableId, sql`_position + $1`).text} else 'true' end)
      using s.version_offset;
    end loop; end`;
  return sql`create or replace function ${unlistedFunction(tableId)}(listed text[]) returns setof record
    language plpgsql stable parallel safe security definer set search_path = pg_catalog, pg_temp as ${body.text}`;
}
