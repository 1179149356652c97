import { access, constants, stat } from 'node:fs/promises';
import { basename, resolve } from 'node:path';
import { AmbiguousFileError } from '../../formats/ambiguous-file-error.js';
import type { ReadOptions } from '../../formats/table-reader.js';
import { ImportsService } from '../../import/imports.service.js';
import { UserError } from '../../platform/user-error.js';
import { withApplication } from '../application.js';
import { withFile } from '../files.js';
import { terminalWatcher } from '../terminal.js';

const FLAGS: Record<keyof ReadOptions, string> = {
  dateFormat: '--date-format',
  decimal: '--decimal',
  encoding: '--encoding',
};

export async function importFile(
  file: string,
  { table, append = false, ...options }: ReadOptions & { table: string; append?: boolean },
): Promise<void> {
  const found = await withFile('read', file, () => access(file, constants.R_OK).then(() => stat(file)));
  if (!found.isFile()) throw new UserError(`Cannot read ${file}: it is not a file.`);
  const request = { path: resolve(file), fileName: basename(file), tableName: table, append, options };
  try {
    await withApplication(({ services, context }) =>
      services.get(ImportsService).import(context, request, terminalWatcher()),
    );
  } catch (error) {
    if (!(error instanceof AmbiguousFileError)) throw error;
    const choices = error.readings.map(({ value, label }) => `${FLAGS[error.option]} "${value}"   ${label}`);
    throw new UserError(`${error.message} Settle it with ${FLAGS[error.option]}:`, choices);
  }
}
