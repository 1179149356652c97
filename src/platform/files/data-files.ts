import { join, posix } from 'node:path';
import type { Settings } from '../settings.js';
import type { FileStore } from './file-store.js';
import { FolderStore } from './folder-store.js';
import { S3Store } from './s3-store.js';

export type StoreSettings = Pick<Settings, 'dataDir' | 's3'>;

/** The installation's own store, or a directory of it. */
export function dataFiles(settings: StoreSettings, directory = ''): FileStore {
  const { s3 } = settings;
  return s3 ? new S3Store(s3, directory, scratchFolder(settings)) : new FolderStore(placeOf(settings, directory));
}

/** Where that is, as people write it: a folder's path, or `s3://bucket/directory`. */
export function placeOf({ dataDir, s3 }: StoreSettings, directory = ''): string {
  return s3 ? `s3://${posix.join(s3.bucket, s3.prefix, directory)}` : join(dataDir, 'files', directory);
}

/** For files that this machine needs only while it works on them. */
export function scratchFolder({ dataDir }: StoreSettings): string {
  return join(dataDir, 'scratch');
}
