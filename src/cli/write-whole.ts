import { open, realpath, rename, rm, stat } from 'node:fs/promises';
import type { Writable } from 'node:stream';
import { withFile } from './files.js';

/** With Node's 16 kB, making the next part would wait for each write. */
const WRITE_BYTES = 4 * 2 ** 20;

/** A file that stops half-way would pass for the whole, so it gets its name only when it is complete. */
export function writeWhole(named: string, write: (stream: Writable) => Promise<void>): Promise<void> {
  return withFile('write', named, async () => {
    const path = await realpath(named).catch(() => named);
    const existing = await stat(path).catch(() => null);
    if (existing && !existing.isFile()) return write((await open(path, 'w')).createWriteStream());
    const partial = `${path}.${process.pid}.part`;
    try {
      await write((await open(partial, 'w', existing?.mode)).createWriteStream({ highWaterMark: WRITE_BYTES }));
      await rename(partial, path);
    } finally {
      await rm(partial, { force: true });
    }
  });
}
