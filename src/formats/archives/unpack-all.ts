import { randomUUID } from 'node:crypto';
import { createWriteStream } from 'node:fs';
import { rm, stat } from 'node:fs/promises';
import { join, posix } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { UserError } from '../../platform/user-error.js';
import { formatCount } from '../../platform/wording.js';
import { MAX_ARCHIVE_DEPTH, MAX_ARCHIVE_ENTRIES } from '../limits.js';
import { signatureOf } from '../signatures.js';
import type { ReadRequest } from '../table-reader.js';
import { damaged, requireUnpackable } from './refusals.js';
import { gunzipped, NOT_DATA } from './unpack.js';

export interface Unpacked {
  /** Its path inside the archive, through any others. */
  readonly entry: string;
  /** Where it now is, under a name of ours. */
  readonly path: string;
  /** It was inside gz or tgz. */
  readonly wasGzipped: boolean;
  /** Where the archive tells. */
  readonly modifiedAt?: Date;
}

interface Packed extends Omit<Unpacked, 'path'> {
  readonly bytes: AsyncIterable<Buffer>;
}

/** Every file in an archive, written into the folder that `folder` gives. Null for a file that is no archive. */
export async function unpackAll(archive: ReadRequest, folder: () => Promise<string>): Promise<Unpacked[] | null> {
  const found: Unpacked[] = [];
  let [count, unpackedBytes] = [0, 0];

  async function* withinLimit(content: AsyncIterable<Buffer>): AsyncIterable<Buffer> {
    const { size } = await stat(archive.path);
    for await (const bytes of content) {
      requireUnpackable(archive, (unpackedBytes += bytes.length), size);
      yield bytes;
    }
  }

  async function unpack(request: ReadRequest, outer: Omit<Unpacked, 'path'>, depth: number): Promise<boolean> {
    const content = await contentOf(request, outer);
    if (!content) return false;
    if (depth > MAX_ARCHIVE_DEPTH)
      throw new UserError(`${archive.fileName} has archives more than ${MAX_ARCHIVE_DEPTH} deep inside each other.`);
    for await (const { bytes, ...inner } of content) {
      if (++count > MAX_ARCHIVE_ENTRIES)
        throw new UserError(`${archive.fileName} holds more than ${formatCount(MAX_ARCHIVE_ENTRIES)} files.`);
      const path = join(await folder(), randomUUID());
      await pipeline(withinLimit(bytes), createWriteStream(path), { signal: archive.signal });
      const file = { ...archive, path, content: undefined, fileName: posix.basename(inner.entry) };
      if (await unpack(file, inner, depth + 1)) await rm(path);
      else found.push({ ...inner, path });
    }
    return true;
  }

  try {
    return (await unpack(archive, { entry: '', wasGzipped: false }, 1)) ? found : null;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ENOSPC') throw damaged(archive, error);
    throw new UserError(`The disk is too full to unpack ${archive.fileName}.`);
  }
}

async function contentOf(
  request: ReadRequest,
  outer: Omit<Unpacked, 'path'>,
): Promise<Iterable<Packed> | AsyncIterable<Packed> | undefined> {
  const within = (name: string, base = outer.entry): string =>
    [base, name.replace(/\p{Cc}/gu, ' ')].filter(Boolean).join('/');
  const beside = outer.entry.replace(/\/?[^/]*$/, '');
  switch (await signatureOf(request)) {
    case 'gzip': {
      const entry = within(request.fileName.replace(/\.gz$/i, '').replace(/\.tgz$/i, '.tar'), beside);
      return [{ entry, wasGzipped: true, bytes: gunzipped(request.path) }];
    }
    case 'tar': {
      const { tarEntries } = await import('./tar-file.js');
      // The tar inside a tgz is no step on the way that its user knows of.
      const base = outer.wasGzipped ? beside : outer.entry;
      return (async function* (): AsyncIterable<Packed> {
        for await (const { name, bytes } of tarEntries(request))
          if (!NOT_DATA.test(name)) yield { entry: within(name, base), wasGzipped: outer.wasGzipped, bytes };
      })();
    }
    case 'zip': {
      const zip = await (await import('./zip-file.js')).ZipFile.open(request);
      if (zip.isDocument) return undefined;
      return zip.names
        .filter((name) => !NOT_DATA.test(name))
        .map((name) => ({ ...outer, entry: within(name), modifiedAt: zip.modifiedAt(name), bytes: zip.read(name) }));
    }
    default:
      return undefined;
  }
}
