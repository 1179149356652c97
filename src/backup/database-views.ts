import type { Database } from '../platform/database/database.js';
import { DATA_SCHEMA } from '../platform/database/schemas.js';
import { identifier, NOTHING, sql, type Sql } from '../platform/sql.js';

/** A Database View. It stands outside Millrace's schemas, among things that are not Millrace's to back up. */
export interface SavedView {
  readonly schema: string;
  readonly name: string;
  readonly definition: string;
  /** A null role is everyone. */
  readonly readers: readonly { readonly role: string | null; readonly grantable: boolean }[];
}

/** In a transaction. They are known by the function that each calls, as `findView` knows them. */
export async function saveViews(db: Database): Promise<SavedView[]> {
  // So that every name in a definition is written with its schema.
  await db.execute(sql`set local search_path = pg_catalog`);
  return db.rows<SavedView>(sql`
    select nspname as schema, relname as name, pg_get_viewdef(c.oid) as definition, array(
        select json_build_object('role', rolname, 'grantable', is_grantable)
        from aclexplode(relacl) left join pg_roles r on r.oid = grantee
        where grantee <> relowner and privilege_type = 'SELECT') as readers
    from pg_class c join pg_namespace n on n.oid = relnamespace
    where relkind = 'v' and c.oid in (
      select ev_class from pg_rewrite r
        join pg_depend on classid = 'pg_rewrite'::regclass and objid = r.oid and refclassid = 'pg_proc'::regclass
        join pg_proc p on p.oid = refobjid
      where pronamespace = ${DATA_SCHEMA}::regnamespace and proname like 'unlisted%')
    order by relname`);
}

/** In a transaction. Gives a sentence for each grant that could not be made again. */
export async function restoreViews(db: Database, views: readonly SavedView[]): Promise<string[]> {
  const existing = async (catalogue: Sql): Promise<unknown[]> => (await db.textRows(catalogue)).flat();
  const roles = await existing(sql`select rolname from pg_roles`);
  const notes: string[] = [];
  for (const { schema, name, definition, readers } of views) {
    const view = identifier(schema, name);
    if ((await existing(sql`select nspname from pg_namespace where nspname = ${schema}`)).length === 0)
      await db.execute(sql`create schema ${identifier(schema)}`);
    await (await db.client()).query(`create view ${view.text} as ${definition}`);
    for (const { role, grantable } of readers) {
      if (role !== null && !roles.includes(role)) {
        notes.push(`This server has no role ${role}, which could read the Database View ${name}.`);
      } else {
        const reader = role === null ? sql`public` : identifier(role);
        await db.execute(sql`grant select on ${view} to ${reader} ${grantable ? sql`with grant option` : NOTHING}`);
      }
    }
  }
  return notes;
}
