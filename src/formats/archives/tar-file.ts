import { createReadStream } from 'node:fs';
import { pipeline } from 'node:stream/promises';
import { extract } from 'tar-stream';
import { UserError } from '../../platform/user-error.js';
import { formatCount } from '../../platform/wording.js';
import { MAX_ARCHIVE_ENTRIES } from '../limits.js';
import type { ReadRequest } from '../table-reader.js';

interface TarEntry {
  readonly name: string;
  readonly bytes: AsyncIterable<Buffer>;
}

export async function tarNames(request: ReadRequest): Promise<string[]> {
  const names: string[] = [];
  for await (const { name } of tarEntries(request)) {
    if (names.push(name) > MAX_ARCHIVE_ENTRIES)
      throw new UserError(`${request.fileName} holds more than ${formatCount(MAX_ARCHIVE_ENTRIES)} files.`);
  }
  return names;
}

export async function* readTarEntry(request: ReadRequest, name: string): AsyncIterable<Buffer> {
  for await (const entry of tarEntries(request)) {
    if (entry.name !== name) continue;
    yield* entry.bytes;
    return;
  }
}

/** Plain files only: a link is never followed. */
export async function* tarEntries({ path, signal }: ReadRequest): AsyncIterable<TarEntry> {
  const tar = extract();
  // A failure destroys `tar`, and so reaches the loop.
  pipeline(createReadStream(path), tar as unknown as NodeJS.WritableStream, { signal }).catch(() => undefined);
  for await (const entry of tar) {
    const { type, name } = entry.header;
    if (type === 'file') yield { name: name.replace(/^\.\//, ''), bytes: entry as AsyncIterable<Buffer> };
    entry.resume();
  }
}
