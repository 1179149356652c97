import { createReadStream } from 'node:fs';
import { access, constants, stat } from 'node:fs/promises';
import { basename } from 'node:path';
import type { Writable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { FilesService } from '../../files/files.service.js';
import { UploadingService, type Arrival } from '../../files/uploading.service.js';
import { tooLarge } from '../../platform/files/receive-file.js';
import { UserError } from '../../platform/user-error.js';
import { counted } from '../../platform/wording.js';
import { RunsService } from '../../run/runs.service.js';
import { withApplication } from '../application.js';
import { withFile } from '../files.js';
import { print, say, terminalWatcher } from '../terminal.js';
import { writeWhole } from '../write-whole.js';

const READ_BYTES = 1024 * 1024;

export function uploadFiles(
  paths: readonly string[],
  { table: name, folder, label }: { table: string; folder?: string; label?: string },
): Promise<void> {
  return withApplication(async ({ services, context, table }) => {
    const [target, watcher] = [await table(name), terminalWatcher()];
    const arrivals = paths.map((path) => arrivalOf(path, watcher.signal));
    const uploaded = await services
      .get(UploadingService)
      .upload(context, target.id, arrivals, { folderId: folder, label });
    for (const { uid, folderId, url } of uploaded) print([uid, folderId, url].join('\t'));
    say(`Uploaded ${counted(uploaded.length, 'file')} to ${target.name}.`);
    await services.get(RunsService).finishPushes(context, target.id, watcher);
  });
}

export function arrivalOf(path: string, signal: AbortSignal | undefined): Arrival {
  return async (store, key, mostBytes) => {
    const found = await withFile('read', path, () => access(path, constants.R_OK).then(() => stat(path)));
    if (!found.isFile()) throw new UserError(`${path} is not a file. Nothing was uploaded.`);
    if (found.size > mostBytes) throw new UserError(`${path}: ${tooLarge(mostBytes)} Nothing was uploaded.`);
    const content = createReadStream(path, { highWaterMark: READ_BYTES });
    const file = await store.put(key, content, signal).catch((error: unknown) => {
      throw signal?.aborted ? new UserError('Cancelled. Nothing was uploaded.') : error;
    });
    return { file, fileName: basename(path) };
  };
}

export async function downloadFile(name: string, uid: string, { output }: { output?: string }): Promise<void> {
  if (output === undefined && process.stdout.isTTY)
    throw new UserError('A file cannot be shown in a terminal. Name one with --output.');
  await withApplication(async ({ services, context, table }) => {
    const { store, key } = await services.get(FilesService).open(context, (await table(name)).id, Number(uid));
    const write = async (stream: Writable): Promise<void> => pipeline(await store.get(key), stream);
    await (output === undefined ? write(process.stdout) : writeWhole(output, write));
  });
}
