import { UserError } from '../platform/user-error.js';
import { EXPORT_FORMAT_NAMES, type Export, type ExportFormatName } from '../records/export.js';
import { writeWhole } from './write-whole.js';

/** The one that was asked for, or else as the file's name says, or else CSV. */
export function formatFor(format: ExportFormatName | undefined, output: string | undefined): ExportFormatName {
  const chosen = format ?? EXPORT_FORMAT_NAMES.find((each) => output?.toLowerCase().endsWith(`.${each}`)) ?? 'csv';
  if (chosen === 'xlsx' && output === undefined && process.stdout.isTTY)
    throw new UserError('A workbook cannot be shown in a terminal. Name a file with --output.');
  return chosen;
}

export function writeExport(file: Export, output: string | undefined): Promise<void> {
  return output === undefined ? file.writeTo(process.stdout) : writeWhole(output, (stream) => file.writeTo(stream));
}
