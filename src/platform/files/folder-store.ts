import { mkdir, open, readdir, rename, rm, stat } from 'node:fs/promises';
import { dirname, join, posix } from 'node:path';
import type { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { NotFoundError, UserError } from '../user-error.js';
import { type ByteRange, type FileStore, insideStore, NO_LONGER_KEPT, type StoredFile } from './file-store.js';
import { Measure } from './measure.js';

const WRITE_BYTES = 1024 * 1024;
const READ_BYTES = 256 * 1024;
const NO_ROOM: unknown[] = ['ENOSPC', 'EDQUOT'];

/** A store in a folder, which is made on first need. */
export class FolderStore implements FileStore {
  constructor(private readonly root: string) {}

  async put(key: string, content: AsyncIterable<Buffer | string>, signal?: AbortSignal): Promise<StoredFile> {
    const path = this.pathOf(key);
    const partial = `${path}.part`;
    const measure = new Measure();
    try {
      await mkdir(dirname(path), { recursive: true, mode: 0o700 });
      const output = (await open(partial, 'w', 0o600)).createWriteStream({ flush: true, highWaterMark: WRITE_BYTES });
      await pipeline(content, measure.passing, output, { signal });
      await rename(partial, path);
      await syncFolder(dirname(path));
    } catch (error) {
      await this.remove(key);
      if (!NO_ROOM.includes((error as NodeJS.ErrnoException).code)) throw error;
      throw new UserError("The server's disk is full, so the file could not be stored.");
    }
    return measure.storedAs(key);
  }

  async get(key: string, range?: ByteRange): Promise<Readable> {
    return (await open(this.pathOf(key)).catch(refuseIfAbsent)).createReadStream({
      ...range,
      highWaterMark: READ_BYTES,
    });
  }

  async withLocalPath<T>(key: string, work: (path: string) => Promise<T>): Promise<T> {
    await stat(this.pathOf(key)).catch(refuseIfAbsent);
    return work(this.pathOf(key));
  }

  async remove(key: string): Promise<void> {
    await Promise.all([key, `${key}.part`].map((each) => rm(this.pathOf(each)).catch(noneIfAbsent)));
  }

  async *list(directory: string, writtenBefore: Date): AsyncIterable<string> {
    for (const entry of (await readdir(this.pathOf(directory), { withFileTypes: true }).catch(noneIfAbsent)) ?? []) {
      const key = posix.join(insideStore(directory), entry.name);
      if (entry.isDirectory()) yield* this.list(key, writtenBefore);
      const file = entry.isFile() ? await stat(this.pathOf(key)).catch(noneIfAbsent) : undefined;
      if (file && file.mtime < writtenBefore) yield key;
    }
  }

  private pathOf(key: string): string {
    return join(this.root, insideStore(key));
  }
}

/** Without it a power cut could lose the name of a file that the database already refers to. */
async function syncFolder(path: string): Promise<void> {
  const folder = await open(path);
  // Some network file systems cannot do it, and need not.
  await folder.sync().catch(() => undefined);
  await folder.close();
}

function noneIfAbsent(error: NodeJS.ErrnoException): undefined {
  if (error.code !== 'ENOENT' && error.code !== 'ENOTDIR') throw error;
}

function refuseIfAbsent(error: NodeJS.ErrnoException): never {
  throw error.code === 'ENOENT' ? new NotFoundError(NO_LONGER_KEPT) : error;
}
