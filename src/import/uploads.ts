import { readdir, rm, stat } from 'node:fs/promises';
import { join } from 'node:path';
import type { Settings } from '../platform/settings.js';

/** Long enough for someone to come back and answer an import's question. */
const KEPT_MS = 24 * 60 * 60 * 1000;

/** Where a dropped file waits for its import. */
export function uploadsFolder({ dataDir }: Settings): string {
  return join(dataDir, 'uploads');
}

export async function removeOldUploads(settings: Settings): Promise<void> {
  const folder = uploadsFolder(settings);
  for (const name of await readdir(folder).catch(() => [])) {
    const path = join(folder, name);
    const file = await stat(path).catch(() => null);
    if (file && Date.now() - file.mtimeMs > KEPT_MS) await rm(path, { force: true });
  }
}
