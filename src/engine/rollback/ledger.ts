import type { Context } from '../../platform/context.js';
import type { Database } from '../../platform/database/database.js';
import { sql, type Sql } from '../../platform/sql.js';
import { idArray } from '../storage/segment.js';
import { idsOf, type Member } from './member.js';
import type { Reach } from './reach.js';

/**
 * The lasting record of a rollback, which outlives the console's logs. A recordset was in force from its completion,
 * except from the `time` to the `restoredAt` of each rollback that removed it, and while a rebuilt one stood in for it.
 */
export interface Rollback {
  readonly id: number;
  readonly time: Date;
  readonly actorName: string;
  /** It removed the source of a move. That is undone by moving the recordset back. */
  readonly isMove: boolean;
  readonly restoredAt: Date | null;
  /** What has deleted data that a restore would need. */
  readonly lostTo: 'retention' | 'purge' | null;
}

export type EntryOutcome = keyof Reach;

const ROLLBACK = sql`select id, time, actor_name as "actorName", is_move as "isMove", restored_at as "restoredAt",
  lost_to as "lostTo" from millrace.rollback`;

export async function findRollback(db: Database, id: number): Promise<Rollback | undefined> {
  return (await db.rows<Rollback>(sql`${ROLLBACK} where id = ${id}`))[0];
}

/** The latest that took recordsets from the table, and has not been restored. */
export async function latestRollback(db: Database, tableId: number): Promise<Rollback | undefined> {
  const [latest] = await db.rows<Rollback>(sql`${ROLLBACK} where restored_at is null and not is_move and exists (
      select from millrace.rollback_entry where rollback_id = rollback.id and table_id = ${tableId} and outcome = 'removed'
    ) order by id desc limit 1`);
  return latest;
}

/** Those of these rollbacks that can still be restored, if nothing conflicts. */
export async function restorable(db: Database, ids: readonly number[]): Promise<Set<number>> {
  const open = sql`restored_at is null and lost_to is null and not is_move`;
  return new Set(idsOf(await db.rows<Rollback>(sql`${ROLLBACK} where id = any (${idArray(ids)}) and ${open}`)));
}

export function entriesSql(rollbackId: number, outcome: EntryOutcome): Sql {
  return sql`select recordset_id from millrace.rollback_entry where rollback_id = ${rollbackId} and outcome = ${outcome}`;
}

/** Call it before the recordsets change. Those that are outdated are marked with `reason`. */
export async function recordRollback(
  { db, actor }: Context,
  reach: Reach,
  { isMove, reason }: { isMove: boolean; reason: string },
): Promise<number> {
  const { id } = await db.row<{ id: number }>(
    sql`insert into millrace.rollback (is_move, actor_name) values (${isMove}, ${actor.name}) returning id`,
  );
  const among = (members: readonly Member[]): Sql => sql`id = any (${idArray(idsOf(members))})`;
  await db.execute(sql`
    insert into millrace.rollback_entry (rollback_id, recordset_id, table_id, outcome, replaced_by, reason)
    select ${id}, id, table_id, case when ${among(reach.removed)} then 'removed' when ${among(reach.revived)} then 'revived' else 'outdated' end,
      replaced_by, case when ${among(reach.outdated)} then ${reason} end
    from millrace.recordset where ${among([...reach.removed, ...reach.revived, ...reach.outdated])};
    update millrace.recordset set out_of_date = ${reason} where ${among(reach.outdated)} and out_of_date is null`);
  return id;
}

/** A mark that the rollback made gives way to that of another which still stands, or to none. */
export async function recordRestore({ db, actor }: Context, rollbackId: number): Promise<void> {
  await db.execute(sql`
    update millrace.rollback set restored_at = clock_timestamp(), restored_by = ${actor.name} where id = ${rollbackId};
    update millrace.recordset r set out_of_date = (
      select other.reason from millrace.rollback_entry other join millrace.rollback on id = other.rollback_id
      where other.recordset_id = r.id and other.reason is not null and restored_at is null order by id limit 1)
    from millrace.rollback_entry entry
    where entry.rollback_id = ${rollbackId} and entry.recordset_id = r.id and entry.reason = r.out_of_date`);
}

/** `recordsetIds` are rolled-back recordsets that can no longer come back whole. */
export function loseRollbacksSql(recordsetIds: Sql, to: NonNullable<Rollback['lostTo']>): Sql {
  return sql`update millrace.rollback set lost_to = ${to}
    where lost_to is null and id in (select rollback_id from millrace.recordset where id in (${recordsetIds}))`;
}
