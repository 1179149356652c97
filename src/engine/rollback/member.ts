import type { Database } from '../../platform/database/database.js';
import { sql, type Sql } from '../../platform/sql.js';
import type { Recordset } from '../recordsets/recordset.entity.js';

type Facts = 'id' | 'tableId' | 'kind' | 'status' | 'records' | 'replacedBy' | 'rollbackId' | 'inPlace';

/** What a rollback needs to know of a recordset. One rollback may take 100,000. */
export interface Member extends Readonly<Pick<Recordset, Facts>> {
  readonly completion: number;
  readonly deleted: boolean;
  /** Its first version number, and the one after its last. Both are 0 where it has none. */
  readonly versions: readonly [number, number];
  /** The families that it adds to or supersedes in. */
  readonly families: readonly number[];
}

/** A `Member`'s columns, from a row `r` of recordsets. */
export const MEMBER = sql`r.id, r.table_id as "tableId", r.kind, r.status, r.records::float8, r.completion,
  r.replaced_by as "replacedBy", r.rollback_id as "rollbackId", r.in_place as "inPlace", r.deleted_at is not null as deleted,
  array[coalesce(lower(r.versions), 0), coalesce(upper(r.versions), 0)]::float8[] as versions,
  array(select parent_id from millrace.effect where recordset_id = r.id) as families`;

/** Complete, or swapped out for a rebuilt one and so still able to come back. */
export const STANDING = sql`(r.status = 'complete' or r.replaced_by is not null and r.rollback_id is null)`;

/** A deleted table keeps its recordsets for a restore, and no rollback touches them. */
export const IN_LIVE_TABLE = sql`r.table_id not in (select id from millrace.stored_table where deleted)`;

export function membersWhere(db: Database, condition: Sql): Promise<Member[]> {
  return db.rows<Member>(
    sql`select ${MEMBER} from millrace.recordset r where (${condition}) and ${IN_LIVE_TABLE} order by r.id desc`,
  );
}

export function idsOf(members: readonly { readonly id: number }[]): number[] {
  return members.map(({ id }) => id);
}

export function inForce<M extends Member>(members: readonly M[]): M[] {
  return members.filter(({ status }) => status === 'complete');
}

export function recordsIn(members: readonly Member[]): number {
  return members.reduce((sum, { records }) => sum + records, 0);
}

export function earliest(members: readonly Member[], by: 'id' | 'completion'): number {
  return members.reduce((least, member) => Math.min(least, member[by]), Infinity);
}
