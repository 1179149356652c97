import { MarkedError } from '../../engine/reading/read-screen.js';
import { ModelService } from '../../model/model.service.js';
import { UserError } from '../../platform/user-error.js';
import { prepareExport, type ExportFormatName } from '../../records/export.js';
import { readNamed } from '../../records/named-choices.js';
import { withApplication } from '../application.js';
import { formatFor, writeExport } from '../export-file.js';
import { say } from '../terminal.js';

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
  const chosen = formatFor(format, output);
  await withApplication(async ({ services, context, table }) => {
    const found = await table(name);
    const model = await services.get(ModelService).current(context);
    const reading = await readNamed(context, model, found, {
      ...{ view, filter, history, asOf },
      range: recordset === undefined ? (all ? 'all' : undefined) : { recordsetId: recordset },
      prompts: Object.fromEntries(prompt),
    }).catch(sayHowToAnswer);
    for (const warning of reading.warnings) say(`warning: ${warning}`);
    await writeExport(await prepareExport(reading, chosen), output);
  });
}

function sayHowToAnswer(error: unknown): never {
  const asked = error instanceof MarkedError ? error.marks.find(({ asks }) => asks) : undefined;
  throw asked
    ? new UserError(`${(error as Error).message} Give each answer as in --prompt ${asked.name}=TEXT.`)
    : error;
}
