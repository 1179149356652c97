import type { Database } from '../../platform/database/database.js';
import { DATA_SCHEMA, JOBS_SCHEMA, OWN_SCHEMA } from '../../platform/database/schemas.js';
import { identifier, join, NOTHING, sql, type Sql } from '../../platform/sql.js';
import { UserError } from '../../platform/user-error.js';
import { storageType } from '../../platform/value-type.js';
import type { Problem, Table } from '../model.js';
import { shapeOf } from '../storage/shape.js';
import { withoutQueueing } from '../storage/table-locks.js';
import { findView, viewColumns, viewName, writeView, type FoundView } from '../storage/view-listing.js';
import { createUnlistedFunctionSql, unlistedFunction, type ViewColumn } from '../storage/view-sql.js';
import { publishError } from './status.js';

/** PostgreSQL would cut a longer name without a word. */
export const MOST_NAME_BYTES = 63;

/** The first in the search path, unless that is one of Millrace's own, as it is for a role named `millrace`. */
const DEFAULT_SCHEMA = sql`select nspname as schema, has_schema_privilege(oid, 'create') as allowed
  from unnest(current_schemas(false)) with ordinality path (name, position) join pg_namespace on nspname = name
  where name not in (${join([OWN_SCHEMA, DATA_SCHEMA, JOBS_SCHEMA])}) order by position limit 1`;

type Named = Pick<Table, 'id' | 'name'>;

/** What stands in the way of the table's Database View being as its definition says. */
export async function viewProblems(db: Database, table: Table): Promise<Problem[]> {
  const shape = shapeOf(table);
  const at = (message: string, objectId = table.id, property = 'databaseView'): Problem[] => [
    { tableId: table.id, objectId, property, message },
  ];
  const found = await findView(db, table.id);
  if (found && !found.owned) return at(notOwned(found));
  const columns = viewColumns(shape, shape.view?.columns ?? []);
  const users = found && !canExtend(found, columns) ? await dependants(db, found) : [];
  if (found && users.length > 0) return at(inUse(found, users, shape.view ? 'lose or retype a column' : 'be removed'));
  if (!shape.view) return [];
  const long = columns.find(({ name }) => Buffer.byteLength(name) > MOST_NAME_BYTES);
  if (long) {
    const message = `A column of the Database View cannot be named ${long.name}: PostgreSQL allows ${MOST_NAME_BYTES} bytes. Shorten the attribute's name.`;
    return at(message, long.id, 'name');
  }
  const { name } = shape.view;
  if (found?.name === name) return [];
  const [place] = await db.rows<{ schema: string; allowed: boolean }>(DEFAULT_SCHEMA);
  if (!place?.allowed) return at("Millrace's role may not create a view in the database's default schema.");
  const holder = await holderOf(db, viewName({ schema: found?.schema ?? place.schema, name }));
  if (!holder) return [];
  const left = holder.deleted && holder.id !== null ? await findView(db, holder.id) : undefined;
  if (left) return (await whyNotDropped(db, left)).flatMap((message) => at(message));
  return at(
    holder.id === null
      ? `The database already has something named ${name}, which Millrace did not make. Choose another name.`
      : `${name} is already the Database View of another table.`,
  );
}

/** Takes the view's lock alone, which `lock table` would not. Its readers take theirs first too, so none deadlocks. */
export async function lockView(db: Database, table: Named): Promise<void> {
  const found = await findView(db, table.id);
  if (found?.owned) await withoutQueueing(db, table, sql`alter view ${viewName(found)} reset (check_option)`);
}

/** Brings the view into line with the table's stored shape. The caller has locked it. */
export async function publishView(db: Database, table: Table): Promise<void> {
  const problems = await viewProblems(db, table);
  if (problems.length > 0) throw publishError(table, problems);
  const shape = shapeOf(table);
  if (!shape.view) return dropView(db, table);
  const found = await findView(db, table.id);
  const { schema } = found ?? (await db.row<{ schema: string }>(DEFAULT_SCHEMA));
  const name = viewName({ schema, name: shape.view.name });
  const holder = await holderOf(db, name);
  if (holder?.deleted && holder.id !== null) await dropView(db, { ...table, id: holder.id });
  if (found && found.name !== shape.view.name)
    await db.execute(sql`alter view ${viewName(found)} rename to ${identifier(shape.view.name)}`);
  const wanted = viewColumns(shape, shape.view.columns);
  const { columns, grants } = found ? await makeWay(db, found, name, wanted) : { columns: wanted, grants: [] };
  await db.execute(createUnlistedFunctionSql(table.id, columns));
  await writeView(db, table.id, shape, name, columns);
  for (const grant of grants) await db.execute(grant);
}

/** Also for a table that has been deleted. Nothing that someone has built on the view is ever dropped with it. */
export async function dropView(db: Database, table: Named): Promise<void> {
  const found = await findView(db, table.id);
  const [obstacle] = found ? await whyNotDropped(db, found) : [];
  if (obstacle) throw new UserError(obstacle);
  if (found) await withoutQueueing(db, table, sql`drop view ${viewName(found)}`);
  await db.execute(sql`
    drop function if exists ${unlistedFunction(table.id)};
    delete from millrace.database_view where table_id = ${table.id};
    update millrace.stored_table set shape = shape || '{"view": null}' where id = ${table.id}`);
}

/**
 * A view can only gain columns, at its end. So it is dropped where that will not do, and its grants are made again;
 * but one that others are built on keeps its columns in their old order.
 */
async function makeWay(
  db: Database,
  found: FoundView,
  name: Sql,
  wanted: readonly ViewColumn[],
): Promise<{ columns: readonly ViewColumn[]; grants: Sql[] }> {
  const inOrder = found.columns.every(({ id }, at) => wanted[at]?.id === id);
  if (!canExtend(found, wanted) || (!inOrder && (await dependants(db, found)).length === 0)) {
    const grants = await grantsOf(db, found, name);
    await db.execute(sql`drop view ${name}`);
    return { columns: wanted, grants };
  }
  const kept = found.columns.flatMap(({ id }) => wanted.filter((each) => each.id === id));
  const renames = kept.flatMap(({ id, name: to }, at) => {
    const from = found.columns[at]?.name ?? to;
    // By way of a name that no attribute can have, since two may have swapped theirs.
    return from === to ? [] : { from, between: ` ${id}`, to };
  });
  const rename = (from: string, to: string): Promise<number> =>
    db.execute(sql`alter view ${name} rename column ${identifier(from)} to ${identifier(to)}`);
  for (const { from, between } of renames) await rename(from, between);
  for (const { between, to } of renames) await rename(between, to);
  return { columns: [...kept, ...wanted.filter((each) => !kept.includes(each))], grants: [] };
}

function canExtend({ columns }: FoundView, wanted: readonly ViewColumn[]): boolean {
  const typeOf = (each: ViewColumn): string =>
    each.type === 'datetime' ? 'timestamp with time zone' : storageType(each).text;
  return columns.every(({ id, type }) => wanted.some((each) => each.id === id && typeOf(each) === type));
}

async function grantsOf(db: Database, { oid }: FoundView, name: Sql): Promise<Sql[]> {
  const readers = await db.rows<{ role: string | null; grantable: boolean }>(sql`
    select rolname as role, is_grantable as grantable
    from pg_class c, aclexplode(relacl) left join pg_roles r on r.oid = grantee
    where c.oid = ${oid} and grantee <> relowner and privilege_type = 'SELECT'`);
  return readers.map(
    ({ role, grantable }) =>
      sql`grant select on ${name} to ${role === null ? sql`public` : identifier(role)} ${grantable ? sql`with grant option` : NOTHING}`,
  );
}

async function dependants(db: Database, { oid }: FoundView): Promise<string[]> {
  const rows = await db.textRows(sql`
    select distinct coalesce(ev_class::regclass::text, pg_describe_object(classid, objid, 0))
    from pg_depend left join pg_rewrite r on classid = 'pg_rewrite'::regclass and r.oid = objid
    where refclassid = 'pg_class'::regclass and refobjid = ${oid} and deptype = 'n' and ev_class is distinct from refobjid
    order by 1`);
  return rows.map(([name]) => name ?? '');
}

async function whyNotDropped(db: Database, found: FoundView): Promise<string[]> {
  if (!found.owned) return [notOwned(found)];
  const users = await dependants(db, found);
  return users.length > 0 ? [inUse(found, users, 'be removed')] : [];
}

function notOwned({ name }: FoundView): string {
  return `The Database View ${name} has been given to another role. Make Millrace's role its owner again.`;
}

function inUse({ name }: FoundView, users: readonly string[], change: string): string {
  return `The Database View ${name} cannot ${change} while the database has these built on it: ${users.join(', ')}.`;
}

/** Whatever has this name: a table's view, or with no `id` something of the user's own. */
async function holderOf(db: Database, name: Sql): Promise<{ id: number | null; deleted: boolean | null } | undefined> {
  const [holder] = await db.rows<{ id: number | null; deleted: boolean | null }>(sql`
    select t.id, t.deleted from (select) one left join millrace.stored_table t on t.id in (
      select table_id from millrace.database_view, pg_rewrite r join pg_depend on classid = 'pg_rewrite'::regclass and objid = r.oid
      where ev_class = to_regclass(${name.text}) and refclassid = 'pg_proc'::regclass
        and refobjid = to_regproc(${`${DATA_SCHEMA}.unlisted`} || table_id))
    where to_regclass(${name.text}) is not null or to_regtype(${name.text}) is not null`);
  return holder;
}
