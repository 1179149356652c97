import type { Database } from '../../platform/database/database.js';
import { sql, type Sql } from '../../platform/sql.js';
import { UserError } from '../../platform/user-error.js';
import type { Table } from '../model.js';
import { idArray } from '../storage/segment.js';
import { idsOf, type Member } from './member.js';
import { among, versionsOf, type Pictures, type Turnover } from './turnover.js';

// These look at the table as it stands once its recordsets have been turned over.

export async function firstId(db: Database, ids: Sql): Promise<number | undefined> {
  return (await db.rows<{ id: number }>(sql`select id from (${ids}) found (id) limit 1`))[0]?.id;
}

export function holderOf(table: Table, version: Sql): Sql {
  return sql`select id from millrace.recordset where table_id = ${table.id} and versions @> (${version} limit 1)`;
}

/** `later` is all that is in force from the first of `own` onwards, apart from them. */
export function spansOf(
  db: Database,
  table: Table,
  members: readonly Member[],
): Promise<{ own: string; later: string; others: string }> {
  return db.row(sql`
    select own::text, (active_versions - own)::text as others,
      ((active_versions - own) * multirange(int8range(coalesce(lower(own), last_version + 1), null)))::text as later
    from millrace.stored_table, lateral (select ${versionsOf(members)} as own) members where id = ${table.id}`);
}

/** Refuses where a recordset that stays has changed those that go. */
export async function requireNotBuiltOn(db: Database, { table, leaving }: Turnover): Promise<void> {
  const ids = idArray(idsOf(leaving));
  const { own, later } = await spansOf(db, table, leaving);
  const superseding = sql`select by_version from millrace.supersession
    where table_id = ${table.id} and ${among(sql`version`, own)} and ${among(sql`by_version`, later)}`;
  const id = await firstId(
    db,
    sql`select r.id from millrace.effect join millrace.recordset r on r.id = recordset_id
        where parent_id = any (${ids}) and r.status = 'complete'
      union all select r.id from millrace.deleted_history join millrace.recordset r on r.id = by_id
        where recordset_id = any (${ids}) and r.status = 'complete'
      ${later === '{}' ? sql`` : sql`union all ${holderOf(table, superseding)}`}`,
  );
  if (id === undefined) return;
  throw new UserError(
    `Recordset ${id} of ${table.name} has superseded or added to records that would go. Roll that back too, or first.`,
  );
}

/** Refuses where what would show again is no longer all there. */
export async function requireNotDeleted(
  db: Database,
  { table, leaving, entering }: Turnover,
  { before, after }: Pictures,
): Promise<void> {
  const shownAgain = [
    ...idsOf(entering),
    ...(after.recordsetId === before.recordsetId ? [] : [after.recordsetId ?? 0]),
  ];
  const id = await firstId(
    db,
    sql`select r.id from millrace.recordset r left join millrace.family f on f.parent_id = r.id
        where r.id = any (${idArray(shownAgain)}) and (r.deleted_at is not null or f.deleted_records > 0)
      union all select r.id from millrace.deleted_history join millrace.recordset r on r.id = recordset_id
        where by_id = any (${idArray(idsOf([...leaving, ...entering]))}) and r.status = 'complete'`,
  );
  if (id === undefined) return;
  throw new UserError(
    `Records of recordset ${id} would come back to ${table.name}, but retention has deleted them. It cannot be rolled back to that point.`,
  );
}

/** Refuses where recordsets that come back supersede records that have since gone, or been superseded by another. */
export async function requireStillApplies(db: Database, { table, entering }: Turnover): Promise<void> {
  if (entering.length === 0) return;
  const { own, others } = await spansOf(db, table, entering);
  const superseded = sql`select version from millrace.supersession
    where table_id = ${table.id} and ${among(sql`by_version`, own)} and not (${among(sql`version`, own)})`;
  const gone = await firstId(
    db,
    sql`select r.id from millrace.effect join millrace.recordset r on r.id = parent_id
        where recordset_id = any (${idArray(idsOf(entering))}) and r.status <> 'complete'
      union all ${holderOf(table, sql`${superseded} and not (${among(sql`version`, others)})`)}`,
  );
  if (gone !== undefined) {
    throw new UserError(
      `What would come back changes recordset ${gone} of ${table.name}, which is no longer in force.`,
    );
  }
  const rivals = sql`select by_version from millrace.supersession
    where table_id = ${table.id} and version in (${superseded}) and ${among(sql`by_version`, others)}`;
  const rival = await firstId(db, holderOf(table, rivals));
  if (rival === undefined) return;
  throw new UserError(
    `Recordset ${rival} of ${table.name} conflicts with what would come back: it has superseded the same records. Roll that back first.`,
  );
}
