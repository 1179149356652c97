import { listRecordsets } from '../../engine/recordsets/list.js';
import type { Recordset } from '../../engine/recordsets/recordset.entity.js';
import { describeOutcome } from '../../engine/rollback/outcome.js';
import { transfer } from '../../engine/transfer/transfer.js';
import { ModelService } from '../../model/model.service.js';
import { counted, formatCount } from '../../platform/wording.js';
import { recordsetAsJson } from '../../recordsets/as-json.js';
import { withApplication } from '../application.js';
import { inColumns } from '../columns.js';
import { print, say } from '../terminal.js';

export function recordsets(name: string, { json, deleted }: { json?: boolean; deleted?: boolean }): Promise<void> {
  return withApplication(async ({ context, table }) => {
    const found = await listRecordsets(context, (await table(name)).id, { deleted });
    print(json ? JSON.stringify(found.map(recordsetAsJson), null, 2) : asColumns(found));
  });
}

interface TransferOptions {
  readonly recordset: number;
  readonly to: string;
  readonly dryRun?: boolean;
}

export function copy(name: string, options: TransferOptions): Promise<void> {
  return copyOrMove(name, options, false);
}

export function move(name: string, options: TransferOptions): Promise<void> {
  return copyOrMove(name, options, true);
}

function copyOrMove(name: string, { recordset, to, dryRun }: TransferOptions, move: boolean): Promise<void> {
  return withApplication(async ({ services, context, table }) => {
    const request = { tableId: (await table(name)).id, recordsetId: recordset, targetId: (await table(to)).id, move };
    const { records, tables, outdated, warning } = await transfer(context, services.get(ModelService).source, request, {
      preview: dryRun,
    });
    const verb = dryRun ? `Would ${move ? 'move' : 'copy'}` : move ? 'Moved' : 'Copied';
    say([`${verb} ${counted(records, 'record')}.`, ...tables.map((each) => describeOutcome(each, !dryRun))].join(' '));
    if (warning) say(`warning: ${warning}`);
    if (outdated.length > 0)
      say(`warning: that leaves ${counted(outdated.length, 'recordset')} downstream out of date.`);
  });
}

function asColumns(found: readonly Recordset[]): string {
  return inColumns(
    ['id', 'run', 'kind', 'status', 'records', 'fromDate', 'toDate', 'by', 'file', 'note'],
    found.map((each) => [
      ...[each.id, each.activityId, each.kind, statusOf(each), formatCount(each.records)],
      ...[each.fromDate.toISOString(), each.toDate.toISOString(), each.actorName, each.fileName, each.note],
    ]),
  );
}

function statusOf({ status, deletedAt, outOfDate }: Recordset): string {
  if (deletedAt) return `${status}, deleted`;
  return outOfDate && status === 'complete' ? 'complete, out of date' : status;
}
