import type { Database } from '../../platform/database/database.js';
import { sql, type Sql } from '../../platform/sql.js';
import type { Table } from '../model.js';
import { originSql } from '../runs/origin.js';
import { idArray } from '../storage/segment.js';
import { neverDue } from './due.js';
import type { Route } from './route.js';

/** What each pipe of the row `export` read. Null `parentIds` stands for every family. */
export const EXPORT_READS = sql`jsonb_to_recordset(export.reads)
  as read ("pipeId" integer, "tableId" integer, versions int8multirange, "parentIds" jsonb, loose boolean)`;

/** Whether the row `export` was the last to send its recordset, and that has been amended since. */
export const IS_AMENDED = sql`export.status = 'sent' and export.parent_id is not null
  and not exists (select from millrace.export later
    where later.exporter_id = export.exporter_id and later.parent_id = export.parent_id
      and later.id > export.id and later.status = 'sent')
  and exists (select from millrace.effect join millrace.recordset amendment on amendment.id = effect.recordset_id, ${EXPORT_READS}
    where effect.parent_id = export.parent_id and amendment.status = 'complete' and read."tableId" = amendment.table_id
      and not amendment.versions <@ read.versions
      and not exists (select from millrace.family where family.parent_id = amendment.id))`;

/** Whether the exporter has sent the data of this origin, by itself or with the whole table. */
export async function wasSent(db: Database, exporter: Table, route: Route, origin: string): Promise<boolean> {
  const found = await db.rows(sql`
    select from millrace.export where exporter_id = ${exporter.id} and origin = ${origin} and status = 'sent'
    union all select from millrace.recordset
      where exists (${wholeExports(exporter)}) and table_id = ${route.source.id}
        and ${originSql(sql`recordset`)} = ${origin} and ${wentWithAll(exporter, route)}
    limit 1`);
  return found.length > 0;
}

/**
 * The source's families that no push brought and no export of the whole table held. `missed` came after the exporter's
 * first, while it was Static or disabled. `older` are from before that.
 */
export async function unpushed(
  db: Database,
  exporter: Table,
  route: Route,
): Promise<{ missed: number[]; older: number }> {
  const found = await db.rows<{ id: number; isOlder: boolean }>(sql`
    select unsent.id, not exists (${wholeExports(exporter)}) and recordset.id < (
      select min(abs(parent_id)) from millrace.export where exporter_id = ${exporter.id}) as "isOlder"
    from unnest(${idArray(await neverDue(db, exporter, route))}) with ordinality unsent (id, place)
      join millrace.recordset on recordset.id = abs(unsent.id)
    where not isempty(recordset.versions) and not ${wentWithAll(exporter, route)} order by place`);
  const missed = found.filter(({ isOlder }) => !isOlder).map(({ id }) => id);
  return { missed, older: found.length - missed.length };
}

function wholeExports({ id }: Table): Sql {
  return sql`select reads from millrace.export where exporter_id = ${id} and parent_id is null and status = 'sent'`;
}

/** For the row `recordset`. */
function wentWithAll(exporter: Table, { pipes }: Route): Sql {
  return sql`exists (select from (${wholeExports(exporter)}) export, ${EXPORT_READS}
    where read."pipeId" = ${pipes.at(-1)?.id ?? 0} and read.versions && recordset.versions
      and (read."parentIds" is null or read."parentIds" @> to_jsonb(recordset.id)))`;
}
