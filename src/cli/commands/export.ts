import { select } from '../../engine/reading/selection.js';
import { ModelService } from '../../model/model.service.js';
import { UserError } from '../../platform/user-error.js';
import { EXPORT_FORMAT_NAMES, prepareExport, type ExportFormatName } from '../../records/export.js';
import { withApplication } from '../application.js';
import { writeWhole } from '../write-whole.js';

interface ExportOptions {
  readonly format?: ExportFormatName;
  readonly output?: string;
  readonly all?: boolean;
  readonly history?: boolean;
  readonly recordset?: number;
}

export async function exportTable(
  name: string,
  { format, output, all, history, recordset }: ExportOptions,
): Promise<void> {
  const chosen = format ?? EXPORT_FORMAT_NAMES.find((each) => output?.toLowerCase().endsWith(`.${each}`)) ?? 'csv';
  if (chosen === 'xlsx' && output === undefined && process.stdout.isTTY)
    throw new UserError('A workbook cannot be shown in a terminal. Name a file with --output.');
  await withApplication(async ({ services, context, table }) => {
    const range = recordset === undefined ? (all ? 'all' : undefined) : { recordsetId: recordset };
    const found = await table(name);
    const selection = await select(context, found, { range, history });
    const { timeZone } = (await services.get(ModelService).current(context)).system;
    const file = await prepareExport(context, selection, chosen, { timeZone, title: found.name });
    await (output === undefined ? file.writeTo(process.stdout) : writeWhole(output, (stream) => file.writeTo(stream)));
  });
}
