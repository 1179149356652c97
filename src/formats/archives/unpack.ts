import { createReadStream, createWriteStream } from 'node:fs';
import { mkdir, mkdtemp, rm, stat } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, posix } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { createGunzip } from 'node:zlib';
import { UserError } from '../../platform/user-error.js';
import { quoted } from '../../platform/wording.js';
import { AmbiguousFileError } from '../ambiguous-file-error.js';
import { MAX_ARCHIVE_DEPTH, MAX_PROBLEMS } from '../limits.js';
import { signatureOf } from '../signatures.js';
import type { ReadRequest } from '../table-reader.js';
import { damaged, requireUnpackable } from './refusals.js';

/** Folders, and what macOS and Windows add to an archive. */
export const NOT_DATA = /\/$|(?:^|\/)(?:\.|__MACOSX\/|Thumbs\.db$|desktop\.ini$)/;

export interface UnpackedRequest extends ReadRequest {
  /** Where an archive holds several files: them, and the one that is read. */
  readonly entries?: { readonly all: readonly string[]; readonly chosen: string };
}

interface Content extends Pick<UnpackedRequest, 'fileName' | 'entries'> {
  readonly bytes: AsyncIterable<Buffer>;
}

/** Gives `work` the file itself or, for an archive, the file inside, under a name of ours and only meanwhile. */
export async function withUnpacked<T>(request: ReadRequest, work: (file: UnpackedRequest) => Promise<T>): Promise<T> {
  let file: UnpackedRequest = request;
  let folder: string | undefined;
  try {
    for (let depth = 1, content = await contentOf(file); content; depth++, content = await contentOf(file)) {
      if (depth > MAX_ARCHIVE_DEPTH)
        throw new UserError(`${request.fileName} has archives more than ${MAX_ARCHIVE_DEPTH} deep inside each other.`);
      folder ??= await scratch(request.scratchFolder ?? tmpdir());
      const path = join(folder, String(depth));
      await pipeline(withinLimit(content.bytes, request), createWriteStream(path), { signal: request.signal });
      file = {
        ...file,
        path,
        content: undefined,
        fileName: content.fileName,
        entries: content.entries ?? file.entries,
      };
    }
  } catch (error) {
    if (folder) await rm(folder, { recursive: true, force: true });
    if ((error as NodeJS.ErrnoException).code !== 'ENOSPC') throw damaged(request, error);
    throw new UserError(`The disk is too full to unpack ${request.fileName}.`);
  }
  try {
    return await work(file);
  } finally {
    if (folder) await rm(folder, { recursive: true, force: true });
  }
}

export async function scratch(parent: string): Promise<string> {
  await mkdir(parent, { recursive: true, mode: 0o700 });
  return mkdtemp(join(parent, 'millrace-unpacked-'));
}

async function* withinLimit(content: AsyncIterable<Buffer>, archive: ReadRequest): AsyncIterable<Buffer> {
  const { size } = await stat(archive.path);
  let unpacked = 0;
  for await (const bytes of content) {
    requireUnpackable(archive, (unpacked += bytes.length), size);
    yield bytes;
  }
}

async function contentOf(request: ReadRequest): Promise<Content | undefined> {
  switch (await signatureOf(request)) {
    case 'gzip':
      return { fileName: request.fileName.replace(/\.gz$/i, ''), bytes: gunzipped(request.path) };
    case 'tar': {
      const { readTarEntry, tarNames } = await import('./tar-file.js');
      return chosenEntry(request, await tarNames(request), (name) => readTarEntry(request, name));
    }
    case 'zip': {
      const zip = await (await import('./zip-file.js')).ZipFile.open(request);
      return zip.isDocument ? undefined : chosenEntry(request, zip.names, (name) => zip.read(name));
    }
    default:
      return undefined;
  }
}

export async function* gunzipped(path: string): AsyncIterable<Buffer> {
  const gunzip = createGunzip({ chunkSize: 256 * 1024 });
  // A failure destroys `gunzip`, and so reaches its reader.
  pipeline(createReadStream(path), gunzip).catch(() => undefined);
  yield* gunzip as AsyncIterable<Buffer>;
}

function chosenEntry(request: ReadRequest, names: string[], read: (name: string) => AsyncIterable<Buffer>): Content {
  const { fileName, options, kept } = request;
  const all = names.filter((name) => !NOT_DATA.test(name));
  if (all.length === 0) throw new UserError(`${fileName} holds no file.`);
  const chosen = all.length === 1 ? all[0] : all.find((name) => name === (options.entry ?? kept?.entry));
  if (chosen === undefined) {
    const problem = options.entry ? `holds no file ${quoted(options.entry)}` : 'holds several files';
    const readings = all.slice(0, MAX_PROBLEMS).map((name) => ({ value: name, label: `Read ${name}` }));
    throw new AmbiguousFileError(`${fileName} ${problem}.`, 'entry', readings);
  }
  const entries = all.length > 1 ? { all, chosen } : undefined;
  return { fileName: posix.basename(chosen).replace(/\p{Cc}/gu, ' '), entries, bytes: read(chosen) };
}
