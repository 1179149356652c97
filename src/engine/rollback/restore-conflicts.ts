import type { Database } from '../../platform/database/database.js';
import { sql, type Sql } from '../../platform/sql.js';
import { UserError } from '../../platform/user-error.js';
import { rereadersSql } from '../collecting/ledger-state.js';
import { enabledPipes, type Table } from '../model.js';
import { originSql } from '../runs/origin.js';
import { idArray } from '../storage/segment.js';
import type { Rollback } from './ledger.js';
import { idsOf } from './member.js';
import { firstId, spansOf } from './refusals.js';
import { among, type Pictures, type Turnover } from './turnover.js';

/** The ids of the recordsets that conflict in one way, and the words for it. */
type Conflict = readonly [Sql, string];

/** Refuses where something done to the table since the rollback would be hidden, repeated or contradicted. */
export async function requireNoLaterConflict(
  db: Database,
  rollback: Rollback,
  turnover: Turnover,
  { before, after }: Pictures,
): Promise<void> {
  const { table, leaving, entering } = turnover;
  const time = sql`(select time from millrace.rollback where id = ${rollback.id})`;
  const restoredSince = sql`select recordset_id from millrace.rollback_entry join millrace.rollback on id = rollback_id
    where table_id = ${table.id} and outcome = 'removed' and id < ${rollback.id} and restored_at > ${time}`;
  const since = sql`${completeIn(table)} and (other.completed_at > ${time} or other.id in (${restoredSince}))`;
  const hidden = [...idsOf(leaving), ...(after.recordsetId === before.recordsetId ? [] : [before.recordsetId ?? 0])];
  const amending = sql`select recordset_id from millrace.effect where parent_id = any (${idArray(hidden)}) and recordset_id <> parent_id`;
  const conflicts: Conflict[] = [
    [sql`${since} and other.id in (${amending})`, 'it changed records that the restore would hide'],
    [
      sql`${completeIn(table)} and other.id in (${rereadersSql(idsOf(entering))}) and other.id <> all (${idArray(idsOf(leaving))})`,
      'it has read the same file again, or its replacement, which would count twice',
    ],
    ...reloads(table, idsOf(entering.filter(({ kind }) => kind === 'import')), since),
    ...repeats(table, idsOf(entering.filter(({ kind }) => kind === 'run')), since),
  ];
  for (const [ids, why] of conflicts) {
    const id = await firstId(db, ids);
    if (id !== undefined)
      throw new UserError(`Recordset ${id} of ${table.name} conflicts with the restore: ${why}. Roll that back first.`);
  }
  const { own } = await spansOf(db, table, entering);
  const overwritten = sql`select 1 from millrace.overwrite join millrace.supersession using (table_id, version)
    where table_id = ${table.id} and time > ${time} and ${among(sql`by_version`, own)}`;
  if ((await firstId(db, overwritten)) === undefined) return;
  throw new UserError(
    `A later change conflicts with the restore: records of ${table.name} have been changed in place.`,
  );
}

function completeIn(table: Table): Sql {
  return sql`select other.id from millrace.recordset other where other.table_id = ${table.id} and other.status = 'complete'`;
}

function reloads(table: Table, importIds: readonly number[], since: Sql): Conflict[] {
  if (importIds.length === 0 || table.defaultDataRange !== 'all') return [];
  const same = sql`select again.recordset_id from millrace.import_file restored join millrace.import_file again
    on again.file_hash = restored.file_hash or again.rows_hash = restored.rows_hash
    where restored.recordset_id = any (${idArray(importIds)}) and again.recordset_id = other.id`;
  return [[sql`${since} and exists (${same})`, 'it has loaded the same content again, which would count twice']];
}

/** The ways in which another run may already have done the work of the restored ones. */
function repeats(table: Table, runIds: readonly number[], since: Sql): Conflict[] {
  if (runIds.length === 0) return [];
  const meeting = (
    condition: Sql,
  ): Sql => sql`${completeIn(table)} and other.kind = 'run' and other.id <> all (${idArray(runIds)})
    and exists (select from millrace.recordset restored where restored.id = any (${idArray(runIds)}) and ${condition})`;
  const sameOrigin = sql`${originSql(sql`other`)} = ${originSql(sql`restored`)}`;
  const overlaps = sql`other.from_date < restored.to_date and restored.from_date < other.to_date`;
  const repeated: Conflict =
    table.period === 'transactional'
      ? [meeting(sql`${sameOrigin} and restored.reads @> '[{"unread": true}]'`), 'it has read the same input again']
      : [meeting(table.period === 'variable' ? overlaps : sameOrigin), 'it has built the same period again'];
  if (!enabledPipes(table).some(({ sourceId }) => sourceId === table.id)) return [repeated];
  return [
    repeated,
    [sql`${since} and other.kind = 'run'`, 'the table reads itself, and that ran without what would come back'],
  ];
}
