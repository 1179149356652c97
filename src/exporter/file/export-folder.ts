import { constants, existsSync } from 'node:fs';
import { copyFile, mkdir, open, realpath, rename, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { insideStore, staysInside } from '../../platform/files/file-store.js';
import { fileSystemCause, liesWithin } from '../../platform/files/locations.js';
import { UserError } from '../../platform/user-error.js';
import { quoted } from '../../platform/wording.js';

/**
 * Copies a finished file to a directory under the Export Location, where it appears whole or not at all, and gives its
 * path. `draftName` is the same on each attempt, so that one clears up after a crash of the last.
 */
export async function placeFile(
  source: string,
  root: string,
  { directory, name, draftName }: { directory: string; name: string; draftName: string },
): Promise<{ path: string; replaces: boolean }> {
  try {
    const folder = await folderUnder(root, directory);
    const [draft, path] = [join(folder, draftName), join(folder, name)];
    const replaces = existsSync(path);
    await rm(draft, { force: true });
    try {
      await copyFile(source, draft, constants.COPYFILE_EXCL | constants.COPYFILE_FICLONE);
      await flush(draft);
      await rename(draft, path);
    } finally {
      await rm(draft, { force: true });
    }
    // Some network file systems cannot do it, and need not.
    await flush(folder).catch(() => undefined);
    return { path, replaces };
  } catch (error) {
    throw inUsersWords(error, join(directory, name));
  }
}

/** A refusal by the file system, with the file that it was about. Any other error comes back as it is. */
export function inUsersWords(error: unknown, file: string): unknown {
  const reason = fileSystemCause(error);
  return reason ? new UserError(`${quoted(file)} could not be written: ${reason}.`) : error;
}

/** Folder by folder, so that nothing is made beyond a link that leads outside. */
async function folderUnder(root: string, directory: string): Promise<string> {
  const outside = new UserError(`The directory ${quoted(directory)} is not inside the Export Location.`);
  if (!staysInside(directory)) throw outside;
  await mkdir(root, { recursive: true });
  const top = await realpath(root);
  let folder = top;
  for (const part of insideStore(directory).split('/')) {
    await mkdir(join(folder, part), { recursive: true });
    folder = await realpath(join(folder, part));
    if (!liesWithin(top, folder)) throw outside;
  }
  return folder;
}

async function flush(path: string): Promise<void> {
  const handle = await open(path);
  await handle.sync().finally(() => handle.close());
}
