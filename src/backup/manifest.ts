import { createHash } from 'node:crypto';
import { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import type { KeptFile } from '../files/kept-files.js';
import type { FileStore, StoredFile } from '../platform/files/file-store.js';
import { NotFoundError, UserError } from '../platform/user-error.js';
import type { SavedView } from './database-views.js';

export const FORMAT = 1;

const MANIFEST = 'manifest.json';
const CHECKSUM = 'manifest.sha256';

export interface CopiedFile extends Pick<KeptFile, 'area' | 'key'> {
  readonly copy: StoredFile;
}

/** What a backup holds. Each `StoredFile` is a file in its folder. */
export interface Manifest {
  readonly format: number;
  /** The moment as of which it holds the database. */
  readonly time: string;
  readonly migrations: readonly string[];
  /** The major version of the `pg_dump` that wrote `database`. */
  readonly dumpVersion: number;
  readonly database: StoredFile;
  readonly views: readonly SavedView[];
  readonly secretKey: StoredFile | null;
  /** Null in the backup that an upgrade makes, which leaves the files where they are. */
  readonly files: readonly CopiedFile[] | null;
  /** What the installation had already lost, in sentences. */
  readonly problems: readonly string[];
}

export async function writeManifest(backup: FileStore, manifest: Manifest): Promise<void> {
  const { hash } = await backup.put(MANIFEST, Readable.from(JSON.stringify(manifest, null, 1)));
  await backup.put(CHECKSUM, Readable.from(`${hash}  ${MANIFEST}\n`));
}

/** Reads every byte of the backup, and refuses it unless all are as they were written. */
export async function verifiedManifest(backup: FileStore, name: string, signal?: AbortSignal): Promise<Manifest> {
  const [content, checksum] = await Promise.all(
    [MANIFEST, CHECKSUM].map((key) => backup.get(key).then(text, noneIfAbsent)),
  );
  if (content === undefined) throw new UserError(`${name} is not a whole backup: it has no ${MANIFEST}.`);
  const damaged = (details: string[]): UserError =>
    new UserError(`The backup ${name} is damaged.`, details.slice(0, 20));
  if (!checksum?.startsWith(createHash('sha256').update(content).digest('hex')))
    throw damaged([`${MANIFEST} does not match ${CHECKSUM}.`]);
  const manifest = JSON.parse(content) as Manifest;
  if (manifest.format !== FORMAT) throw new UserError(`The backup ${name} is from a newer version of Millrace.`);

  const faults: string[] = [];
  for (const { key, hash } of partsOf(manifest)) {
    const found = await backup.get(key).then((stream) => hashOf(stream, signal), noneIfAbsent);
    if (found !== hash) faults.push(`${key} ${found ? 'has been changed or cut short' : 'is missing'}.`);
  }
  if (faults.length > 0) throw damaged(faults);
  return manifest;
}

export function partsOf({ database, secretKey, files }: Manifest): StoredFile[] {
  return [database, ...(secretKey ? [secretKey] : []), ...(files ?? []).map(({ copy }) => copy)];
}

export function noneIfAbsent(error: unknown): undefined {
  if (!(error instanceof NotFoundError)) throw error;
}

async function hashOf(content: AsyncIterable<Buffer>, signal?: AbortSignal): Promise<string> {
  const hash = createHash('sha256');
  for await (const part of content) {
    signal?.throwIfAborted();
    hash.update(part);
  }
  return hash.digest('hex');
}
