import { listRecordsets } from '../../engine/recordsets/list.js';
import type { Recordset } from '../../engine/recordsets/recordset.entity.js';
import { planRollback, rollBack } from '../../engine/rollback/rollback.js';
import { stillCounting } from '../../engine/rollback/still-counting.js';
import { ModelService } from '../../model/model.service.js';
import { counted, formatCount } from '../../platform/wording.js';
import { withApplication } from '../application.js';
import { print, say } from '../terminal.js';

export function recordsets(name: string, { json }: { json?: boolean }): Promise<void> {
  return withApplication(async ({ context, table }) => {
    const found = await listRecordsets(context, (await table(name)).id);
    print(json ? JSON.stringify(found.map(asJson), null, 2) : asColumns(found));
  });
}

export function rollback(name: string, { last, dryRun }: { last: number; dryRun?: boolean }): Promise<void> {
  return withApplication(async ({ services, context, table }) => {
    const target = await table(name);
    const { removed, recordsBefore, recordsAfter } = await (dryRun ? planRollback : rollBack)(context, target, last);
    print(asColumns(removed.map((recordset) => (dryRun ? recordset : { ...recordset, status: 'rolledBack' }))));
    const [done, shows] = dryRun ? ['Would roll back', 'would show'] : ['Rolled back', 'now shows'];
    say(
      `${done} ${counted(removed.length, 'recordset')}. ${target.name} ${shows} ${counted(recordsAfter, 'record')}, in place of ${formatCount(recordsBefore)}.`,
    );
    const model = await services.get(ModelService).current(context);
    for (const warning of await stillCounting(context.db, model, target, removed)) say(`warning: ${warning}`);
  });
}

function asJson({ id, activityId, kind, status, records, fromDate, toDate, actorName, fileName }: Recordset): object {
  return { id, run: activityId, kind, status, records, fromDate, toDate, by: actorName, file: fileName };
}

function asColumns(found: readonly Recordset[]): string {
  const heads = ['id', 'run', 'kind', 'status', 'records', 'toDate', 'by', 'file'];
  const cells = ({ id, activityId, kind, status, records, toDate, actorName, fileName }: Recordset): string[] =>
    [id, activityId, kind, status, formatCount(records), toDate.toISOString(), actorName, fileName ?? ''].map(String);
  const rows = [heads, ...found.map(cells)];
  const widths = heads.map((_, position) =>
    rows.reduce((widest, row) => Math.max(widest, row[position]?.length ?? 0), 0),
  );
  return rows
    .map((row) =>
      row
        .map((cell, position) => cell.padEnd(widths[position] ?? 0))
        .join('  ')
        .trimEnd(),
    )
    .join('\n');
}
