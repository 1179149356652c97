import { requirePrivilege, type Context } from '../../platform/context.js';
import type { Database } from '../../platform/database/database.js';
import { sql, type Sql } from '../../platform/sql.js';
import { counted } from '../../platform/wording.js';
import type { Model, Table } from '../model.js';
import { loseRollbacksSql } from '../rollback/ledger.js';
import { idsOf, membersWhere, recordsIn } from '../rollback/member.js';
import { spansOf } from '../rollback/refusals.js';
import { report } from '../rollback/report.js';
import { among } from '../rollback/turnover.js';
import { discardSegmentsSql } from '../storage/discard.js';
import { segmentTable } from '../storage/physical.js';
import { idArray } from '../storage/segment.js';
import { whileUnpinned } from './unpinned.js';

/**
 * For a row `r` of recordsets. One that was swapped out is kept for as long as the rebuilt one is, since rolling that
 * back must bring it back.
 */
function isDue({ system }: Model): Sql {
  const longAgo = (time: Sql): Sql => sql`${time} + make_interval(days => ${system.deleteTempAfterDays}) <= now()`;
  return sql`r.status <> 'complete' and r.deleted_at is null and case
    when r.status = 'incomplete' then not exists (select from millrace.activity
      where id = r.activity_id and (${longAgo(sql`finished_at`)}) is not true)
    when r.rollback_id is not null then ${longAgo(sql`r.rolled_back_at`)}
    else exists (select from millrace.recordset rebuilt 
      where id = r.replaced_by and rebuilt.deleted_at is not null and rebuilt.rollback_id is null) end`;
}

export async function tablesToPurge(db: Database, model: Model): Promise<Table[]> {
  const due = await db.rows<{ id: number }>(
    sql`select distinct table_id as id from millrace.recordset r where ${isDue(model)} order by id`,
  );
  return due.flatMap(({ id }) => model.tables.get(id) ?? []);
}

/** Deletes the records of the table's rolled-back and incomplete recordsets, and leaves their tombstones. */
export function purge(context: Context, model: Model, table: Table): Promise<{ recordsets: number; records: number }> {
  requirePrivilege(context, 'administer');
  return whileUnpinned(context.db, table, async (db, { sharedSegmentId }) => {
    const purged = { recordsets: 0, records: 0 };
    // Each round makes due those that the last round's had been swapped in for.
    for (;;) {
      const due = await membersWhere(db, sql`r.table_id = ${table.id} and ${isDue(model)}`);
      if (due.length === 0) break;
      const ids = idArray(idsOf(due));
      const { own } = await spansOf(db, table, due);
      await db.execute(sql`
        ${loseRollbacksSql(sql`select unnest(${ids})`, 'purge')};
        ${discardSegmentsSql(sql`recordset_id = any (${ids})`)};
        delete from ${segmentTable(sharedSegmentId)} where ${among(sql`_version`, own)};
        delete from millrace.supersession where table_id = ${table.id} and ${among(sql`by_version`, own)};
        update millrace.effect set records = 0, active_records = 0 where recordset_id = any (${ids});
        update millrace.recordset set deleted_at = clock_timestamp(), deleted_records = deleted_records + records, records = 0, markers = 0
        where id = any (${ids});
        update millrace.stored_table set data_version = data_version + 1 where id = ${table.id}`);
      purged.recordsets += due.length;
      purged.records += recordsIn(due);
    }
    const summary = `Purged ${counted(purged.recordsets, 'rolled-back or incomplete recordset')} of ${table.name}, with ${counted(purged.records, 'record')}.`;
    if (purged.records > 0) await report({ ...context, db }, 'prune', [{ table, summary }]);
    return purged;
  });
}

/** Deletes the console's finished work, with its logs, and gives how many. Audit entries and recordsets are not logs. */
export function deleteOldLogs(context: Context, { system }: Model): Promise<number> {
  requirePrivilege(context, 'administer');
  return context.db.execute(
    sql`delete from millrace.activity
      where parent_id is null and finished_at + make_interval(days => ${system.keepLogsDays}) <= now()`,
  );
}
