import type { Database } from '../../platform/database/database.js';
import { LOCK_SPACE } from '../../platform/database/locks.js';
import { identifier, join, sql, type Sql } from '../../platform/sql.js';
import { byId, UID } from '../model.js';
import { idArray, SEGMENT_JSON } from './segment.js';
import type { Shape } from './shape.js';
import { ifFree } from './table-locks.js';
import { unlistedFunction, viewSql, type Listed, type ViewColumn } from './view-sql.js';

/** New readers of the view queue behind a refresh that is waiting, so it hardly waits. */
const REFRESH_PATIENCE_MS = 5;

/** Each query plans every listed segment, and a view of thousands is too deep to parse. The largest gain the most. */
export const MOST_LISTED = 100;

/** A table's Database View, as PostgreSQL's catalogue has it. */
export interface FoundView {
  readonly oid: number;
  readonly schema: string;
  /** False once someone has given it to another role. */
  readonly owned: boolean;
  readonly name: string;
  readonly columns: readonly { readonly id: number; readonly name: string; readonly type: string }[];
}

export function viewName({ schema, name }: Pick<FoundView, 'schema' | 'name'>): Sql {
  return identifier(schema, name);
}

export async function findView(db: Database, tableId: number): Promise<FoundView | undefined> {
  const [found] = await db.rows<FoundView>(sql`
    select c.oid, nspname as schema, relname as name, pg_has_role(relowner, 'usage') as owned, array(
        select json_build_object('id', v.attribute_ids[attnum], 'name', attname, 'type', atttypid::regtype)
        from pg_attribute where attrelid = c.oid and attnum > 0 order by attnum) as columns
    from millrace.database_view v, pg_depend d join pg_rewrite r on r.oid = d.objid join pg_class c on c.oid = r.ev_class
      join pg_namespace n on n.oid = c.relnamespace
    where v.table_id = ${tableId} and d.classid = 'pg_rewrite'::regclass and d.refclassid = 'pg_proc'::regclass
      and d.refobjid = to_regproc(${unlistedFunction(tableId).text})
    order by c.oid limit 1`);
  return found;
}

export function viewColumns(shape: Shape, named: readonly { id: number; name: string }[]): ViewColumn[] {
  return named.map(({ id, name }) => ({ ...(id === UID.id ? UID : byId(shape.columns, id)), name }));
}

/** Creates or replaces the view, over the segments that it shows now. */
export async function writeView(
  db: Database,
  tableId: number,
  shape: Shape,
  name: Sql,
  columns: readonly ViewColumn[],
): Promise<void> {
  const rows = await db.rows<{ segment: Listed; signature: string }>(sql`
    select ${SEGMENT_JSON} as segment, signature from millrace.shown_segment shown join millrace.segment s using (id)
    where shown.table_id = ${tableId} order by id`);
  const shown = rows.map(({ segment, signature }) => ({ ...segment, signature }));
  // The shared segment can be read only as a listed one.
  const size = ({ own }: Listed): number => own?.records ?? Infinity;
  const largest = shown.toSorted((a, b) => size(b) - size(a)).slice(0, MOST_LISTED);
  const listed = shown.filter((each) => largest.includes(each));
  await db.execute(sql`
    create or replace view ${name} as ${viewSql(tableId, shape, columns, listed)};
    insert into millrace.database_view (table_id, attribute_ids, listed)
    values (${tableId}, ${idArray(columns.map(({ id }) => id))}, array[${join(shown.map(({ signature }) => signature))}])
    on conflict (table_id) do update set attribute_ids = excluded.attribute_ids, listed = excluded.listed`);
}

/** Lists the present segments in each view that has fallen behind, unless it is being read or published. */
export async function refreshViews(db: Database): Promise<void> {
  const behind = await db.rows<{ id: number }>(sql`
    select table_id as id from millrace.database_view v
    where listed <> array(select signature from millrace.shown_segment where table_id = v.table_id order by id)`);
  for (const { id } of behind) await ifFree(db, (attempt) => refresh(attempt, id), REFRESH_PATIENCE_MS);
}

async function refresh(db: Database, tableId: number): Promise<void> {
  await db.execute(sql`select pg_advisory_xact_lock_shared(${LOCK_SPACE.table}, ${tableId});
    select from millrace.database_view where table_id = ${tableId} for update`);
  const view = await findView(db, tableId);
  if (!view?.owned) return;
  const { shape } = await db.row<{ shape: Shape }>(sql`select shape from millrace.stored_table where id = ${tableId}`);
  await writeView(db, tableId, shape, viewName(view), viewColumns(shape, view.columns));
}
