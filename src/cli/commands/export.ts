import { open, realpath, rename, rm, stat } from 'node:fs/promises';
import type { Writable } from 'node:stream';
import { select } from '../../engine/reading/selection.js';
import { exportRecords, type ExportFormatName } from '../../records/export.js';
import { withApplication } from '../application.js';
import { withFile } from '../files.js';

interface ExportOptions {
  readonly format?: ExportFormatName;
  readonly output?: string;
  readonly all?: boolean;
  readonly recordset?: number;
}

export function exportTable(name: string, { format, output, all, recordset }: ExportOptions): Promise<void> {
  return withApplication(async ({ context, table }) => {
    const range = recordset === undefined ? (all ? 'all' : undefined) : { recordsetId: recordset };
    const selection = await select(context, await table(name), { range });
    const chosen = format ?? (output?.toLowerCase().endsWith('.json') ? 'json' : 'csv');
    const write = (stream: Writable): Promise<void> => exportRecords(context, selection, chosen, stream);
    await (output === undefined ? write(process.stdout) : withFile('write', output, () => writeWhole(output, write)));
  });
}

/** A file that stops half-way would pass for the whole, so it gets its name only when it is complete. */
async function writeWhole(named: string, write: (stream: Writable) => Promise<void>): Promise<void> {
  const path = await realpath(named).catch(() => named);
  const existing = await stat(path).catch(() => null);
  if (existing && !existing.isFile()) return write((await open(path, 'w')).createWriteStream());
  const partial = `${path}.${process.pid}.part`;
  try {
    await write((await open(partial, 'w', existing?.mode)).createWriteStream());
    await rename(partial, path);
  } finally {
    await rm(partial, { force: true });
  }
}
