import { createHash } from 'node:crypto';
import { readFile, stat } from 'node:fs/promises';
import { posix } from 'node:path';
import { unpackAll } from '../../formats/archives/unpack-all.js';
import { UserError } from '../../platform/user-error.js';
import type { Scratch } from '../scratch.js';
import type { FileCollectorDefinition } from './file-collector.type.js';
import { matcherOf } from './pattern.js';
import { hashOf, type SourceFile } from './source-file.js';

/** Up to this size a file is taken into memory whole. */
const SMALL_BYTES = 64 * 1024;

/** What is read as one table: a plain file, or a file inside an archive. */
export interface Content {
  readonly file: SourceFile;
  readonly name: string;
  /** Its path inside the archive, or empty. */
  readonly entry: string;
  /** How many contents its file has. */
  readonly entries: number;
  /** The ledger lets no two with the same be read. */
  readonly hash: string;
  readonly size: number;
  readonly wasGzipped: boolean;
  readonly modifiedAt: Date;
  withLocalPath<T>(work: (path: string) => Promise<T>): Promise<T>;
}

/** Reading was refused for this file's own sake. */
export class BadFileError extends UserError {
  constructor(
    readonly file: SourceFile,
    cause: UserError,
  ) {
    super(cause.message, cause.details);
  }
}

export function bytesIfSmall(path: string, size: number): Promise<Buffer> | undefined {
  return size <= SMALL_BYTES ? readFile(path) : undefined;
}

export function shownName({ file, entry }: Pick<Content, 'file' | 'entry'>): string {
  return entry ? `${entry} in ${file.path}` : file.path;
}

/** Archives are unpacked into `scratch`. */
export function contentsOf(
  collector: FileCollectorDefinition,
  file: SourceFile,
  scratch: Scratch,
  signal?: AbortSignal,
): Promise<Content[]> {
  const name = posix.basename(file.path);
  // Two files with the same bytes have different details.
  const identity = (hash: string, entry: string): string =>
    collector.fileType === 'fileDetailsOnly' ? digest(JSON.stringify([file.path, entry, hash])) : hash;
  return file.withLocalPath(async (path) => {
    const content = await bytesIfSmall(path, file.size);
    const unpacked = await unpackAll({ path, content, fileName: name, options: {}, signal }, scratch.folder);
    if (!unpacked) {
      const hash = identity(file.managed?.hash ?? (content ? digest(content) : await hashOf(path)), '');
      const { size, modifiedAt } = file;
      const withLocalPath: Content['withLocalPath'] = (work) => file.withLocalPath(work);
      return [{ file, name, entry: '', entries: 1, hash, size, modifiedAt, wasGzipped: false, withLocalPath }];
    }
    const matches = matcherOf(collector.entryPattern ? [collector.entryPattern] : []);
    const wanted = unpacked.filter(({ entry }) => matches(posix.basename(entry)));
    if (wanted.length === 0)
      throw new UserError(`${file.path} holds no file${unpacked.length > 0 ? ' that fits Pattern in Archives' : ''}.`);
    const contents: Content[] = [];
    for (const { entry, path: local, wasGzipped, modifiedAt = file.modifiedAt } of wanted) {
      contents.push({
        ...{ file, entry, wasGzipped, modifiedAt, name: posix.basename(entry), entries: wanted.length },
        hash: identity(await hashOf(local), entry),
        size: (await stat(local)).size,
        withLocalPath: (work) => work(local),
      });
    }
    return contents;
  });
}

function digest(content: Buffer | string): string {
  return createHash('sha256').update(content).digest('hex');
}
