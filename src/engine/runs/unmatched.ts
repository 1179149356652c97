import { requirePrivilege, type Context } from '../../platform/context.js';
import type { TextRow } from '../../platform/database/database.js';
import { requirePermission } from '../../platform/permissions.js';
import { join, sql } from '../../platform/sql.js';
import { NotFoundError } from '../../platform/user-error.js';
import type { Attribute, Table } from '../model.js';
import { refuseIfOvertaken } from '../reading/overtaken.js';
import { select } from '../reading/selection.js';
import { Recordset, type PipeCount } from '../recordsets/recordset.entity.js';
import { column } from '../storage/physical.js';
import { segmentRecordsSql } from '../storage/records.js';

/** A multiplier can make any number of records from one input. */
const MOST_SHOWN = 1000;

export interface Unmatched {
  readonly recordset: Recordset;
  readonly count: PipeCount;
  readonly attributes: readonly Attribute[];
  readonly records: readonly TextRow[];
}

/** The first of a recordset's records for which a look-up found nothing, as the run wrote them. */
export async function unmatchedRecords(
  context: Context,
  table: Table,
  recordsetId: number,
  pipeId: number,
): Promise<Unmatched> {
  requirePrivilege(context, 'view');
  requirePermission(context, 'view', table);
  const { db } = context;
  const recordset = await db.manager.findOneBy(Recordset, { id: recordsetId, tableId: table.id });
  const count = recordset?.pipeCounts.find((each) => each.pipeId === pipeId);
  if (!recordset || !count?.unmatched)
    throw new NotFoundError(`Recordset ${recordsetId} of ${table.name} has no such look-up.`);
  const { pinned, attributes } = await select(context, table, { range: { recordsetId } });
  const withoutSource = await db.rows<{ id: number }>(
    sql`select id from millrace.segment where table_id = ${table.id} and recordset_id = ${recordsetId} and not has_source`,
  );
  const branches = pinned.segments.map((segment) => {
    const source = withoutSource.some(({ id }) => id === segment.id) ? sql`_position` : sql`_source`;
    return sql`${segmentRecordsSql(pinned, segment, attributes)} and ${source} in (${join([null, ...(count.unmatched ?? [])])})`;
  });
  const records = await db
    .textRows(
      sql`select ${join(attributes.map(({ id }) => column(id)))}
        from (${join(branches, sql` union all `)}) records order by _place limit ${MOST_SHOWN}`,
    )
    .catch(refuseIfOvertaken);
  return { recordset, count, attributes, records };
}
