import { access, constants, stat } from 'node:fs/promises';
import { basename, dirname, resolve } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { AmbiguousFileError } from '../../formats/ambiguous-file-error.js';
import type { ColumnChoice, OptionName, ReadOptions } from '../../formats/read-options.js';
import { RepeatedContentError } from '../../import/import-files.js';
import type { ImportRequest } from '../../import/import-request.js';
import { ImportsService } from '../../import/imports.service.js';
import { withOption } from '../../import/option-values.js';
import { UserError } from '../../platform/user-error.js';
import { RunsService } from '../../run/runs.service.js';
import { withApplication } from '../application.js';
import { withFile } from '../files.js';
import { say, terminalWatcher } from '../terminal.js';
import { writeWhole } from '../write-whole.js';

interface ImportFlags extends Partial<Record<OptionName, string>> {
  readonly table: string;
  readonly append?: boolean;
  readonly key?: readonly string[];
  readonly force?: boolean;
  readonly forget?: boolean;
  readonly rejected?: string;
  readonly column?: readonly string[];
}

export async function importFile(file: string, flags: ImportFlags): Promise<void> {
  const { table, append = false, key, force, forget, rejected, column = [], ...others } = flags;
  const found = await withFile('read', file, () => access(file, constants.R_OK).then(() => stat(file)));
  if (!found.isFile()) throw new UserError(`Cannot read ${file}: it is not a file.`);
  if (rejected !== undefined) await withFile('write', rejected, () => access(dirname(rejected), constants.W_OK));
  let options: ReadOptions = { columns: column.map(columnChoice) };
  for (const [name, text] of Object.entries(others)) options = withOption(options, name, text);
  const choices = { tableName: table, append, key, force, forget, options, skipBadRows: rejected !== undefined };
  await load({ ...choices, path: resolve(file), fileName: basename(file) }, rejected).catch((error: unknown) => {
    throw namingOption(error);
  });
}

function load(request: ImportRequest, rejectedPath: string | undefined): Promise<void> {
  return withApplication(async ({ services, context }) => {
    const imports = services.get(ImportsService);
    const imported = await imports.import(context, request, terminalWatcher());
    if (rejectedPath !== undefined && imported.rejectedRows > 0) {
      const { content } = await imports.keptFile(context, imported, 'rejected');
      await writeWhole(rejectedPath, (output) => pipeline(content, output));
      say(`The rejected rows are in ${rejectedPath}.`);
    }
    await services.get(RunsService).finishPushes(context, imported.tableId, terminalWatcher());
  });
}

function columnChoice(text: string): ColumnChoice {
  const at = text.lastIndexOf('=');
  if (at < 1) throw new UserError('Write --column as "Header=Attribute", or as "Header=" to leave the column out.');
  return { header: text.slice(0, at).trim(), name: text.slice(at + 1).trim() || null };
}

function namingOption(error: unknown): unknown {
  if (error instanceof RepeatedContentError) return new UserError(`${error.message} To add it again, give --force.`);
  if (!(error instanceof AmbiguousFileError)) return error;
  const flag = `--${error.option.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;
  const choices = error.readings.map(({ value, label }) => `${flag} "${value}"   ${label}`);
  return new UserError(`${error.message} Settle it with ${flag}:`, choices);
}
