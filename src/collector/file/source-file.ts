import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import type { ManagedFile } from '../../managed-files/managed-file.js';
import type { FileStore } from '../../platform/files/file-store.js';

/** A file as it was found: perhaps an archive. */
export interface SourceFile {
  /** What the ledger knows it by: its path under the Import Location, or a managed file's name. */
  readonly path: string;
  /** It changes whenever the content may have, so a file that the ledger knows need not be opened. */
  readonly stamp: string;
  readonly size: number;
  readonly modifiedAt: Date;
  /** When it was last written, renamed or copied into place. */
  readonly changedAt: number;
  readonly managed?: ManagedFile;
  /** Where it is now, if it has been moved to the archive or error directory. */
  readonly movedTo?: string;
  withLocalPath<T>(work: (path: string) => Promise<T>): Promise<T>;
  hasChanged(): Promise<boolean>;
}

export function managedSource(store: FileStore, managed: ManagedFile, path = managed.name): SourceFile {
  return {
    path,
    stamp: `managed ${managed.id}`,
    size: managed.size,
    modifiedAt: managed.addedAt,
    changedAt: 0,
    managed,
    withLocalPath: (work) => store.withLocalPath(managed.key, work),
    hasChanged: () => Promise.resolve(false),
  };
}

/** The SHA-256 of a file, or of its first `length` bytes. */
export async function hashOf(path: string, length = Infinity): Promise<string> {
  const hash = createHash('sha256');
  for await (const bytes of createReadStream(path, { end: length - 1, highWaterMark: 1024 * 1024 }))
    hash.update(bytes as Buffer);
  return hash.digest('hex');
}
