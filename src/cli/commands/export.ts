import { readScreen } from '../../engine/reading/reading.js';
import type { Screen } from '../../engine/reading/screen.js';
import { ModelService } from '../../model/model.service.js';
import { findNamed, suggestion } from '../../platform/names.js';
import { UserError } from '../../platform/user-error.js';
import { EXPORT_FORMAT_NAMES, prepareExport, type ExportFormatName } from '../../records/export.js';
import { defaultScreen, viewNamed, viewScreen } from '../../view/resolve.js';
import { withApplication } from '../application.js';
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
}

export async function exportTable(name: string, options: ExportOptions): Promise<void> {
  const { format, output, view, filter, prompt = [], all, history, recordset } = options;
  const chosen = format ?? EXPORT_FORMAT_NAMES.find((each) => output?.toLowerCase().endsWith(`.${each}`)) ?? 'csv';
  if (chosen === 'xlsx' && output === undefined && process.stdout.isTTY)
    throw new UserError('A workbook cannot be shown in a terminal. Name a file with --output.');
  await withApplication(async ({ services, context, table }) => {
    const found = await table(name);
    const model = await services.get(ModelService).current(context);
    const screen = view === undefined ? defaultScreen(model, found) : viewScreen(model, viewNamed(model, found, view));
    const reading = await readScreen(context, model, screen, {
      range: recordset === undefined ? (all ? 'all' : undefined) : { recordsetId: recordset },
      history,
      filterId: filter === undefined ? undefined : filterNamed(screen, filter),
      prompts: Object.fromEntries(prompt),
    });
    const unasked = prompt.find(
      ([label]) =>
        !findNamed(
          reading.prompts.map((each) => ({ name: each })),
          label,
        ),
    );
    if (unasked)
      throw new UserError(`No filter here asks for "${unasked[0]}".${suggestion(unasked[0], reading.prompts)}`);
    const file = await prepareExport(reading, chosen);
    await (output === undefined ? file.writeTo(process.stdout) : writeWhole(output, (stream) => file.writeTo(stream)));
  });
}

function filterNamed({ title, filters }: Screen, name: string): number {
  const filter = findNamed(filters, name);
  if (filter) return filter.id;
  throw new UserError(
    `${title} offers no filter "${name}".${suggestion(
      name,
      filters.map((each) => each.name),
    )}`,
  );
}
