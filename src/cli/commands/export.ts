import { MarkedError } from '../../engine/reading/reading.js';
import { ModelService } from '../../model/model.service.js';
import { UserError } from '../../platform/user-error.js';
import { EXPORT_FORMAT_NAMES, prepareExport, type ExportFormatName } from '../../records/export.js';
import { readNamed } from '../../records/named-choices.js';
import { withApplication } from '../application.js';
import { say } from '../terminal.js';
import { writeWhole } from '../write-whole.js';

interface ExportOptions {
  readonly format?: ExportFormatName;
  readonly output?: string;
  readonly view?: string;
  readonly filter?: string;
  readonly prompt?: readonly (readonly [label: string, text: string])[];
  readonly all?: boolean;
  readonly history?: boolean;
  readonly recordset?: number;
  readonly asOf?: string;
}

export async function exportTable(name: string, options: ExportOptions): Promise<void> {
  const { format, output, view, filter, prompt = [], all, history, recordset, asOf } = options;
  const chosen = format ?? EXPORT_FORMAT_NAMES.find((each) => output?.toLowerCase().endsWith(`.${each}`)) ?? 'csv';
  if (chosen === 'xlsx' && output === undefined && process.stdout.isTTY)
    throw new UserError('A workbook cannot be shown in a terminal. Name a file with --output.');
  await withApplication(async ({ services, context, table }) => {
    const found = await table(name);
    const model = await services.get(ModelService).current(context);
    const reading = await readNamed(context, model, found, {
      ...{ view, filter, history, asOf },
      range: recordset === undefined ? (all ? 'all' : undefined) : { recordsetId: recordset },
      prompts: Object.fromEntries(prompt),
    }).catch(sayHowToAnswer);
    for (const warning of reading.warnings) say(`warning: ${warning}`);
    const file = await prepareExport(reading, chosen);
    await (output === undefined ? file.writeTo(process.stdout) : writeWhole(output, (stream) => file.writeTo(stream)));
  });
}

function sayHowToAnswer(error: unknown): never {
  const asked = error instanceof MarkedError ? error.marks.find(({ asks }) => asks) : undefined;
  throw asked
    ? new UserError(`${(error as Error).message} Give each answer as in --prompt ${asked.name}=TEXT.`)
    : error;
}
