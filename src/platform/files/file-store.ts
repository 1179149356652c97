import { randomUUID } from 'node:crypto';
import { posix } from 'node:path';
import type { Readable } from 'node:stream';
import { UserError } from '../user-error.js';
import { quoted } from '../wording.js';

export interface StoredFile {
  /** Its path in the store, with forward slashes. */
  readonly key: string;
  readonly size: number;
  /** The SHA-256 of its bytes, in hexadecimal. */
  readonly hash: string;
}

/** The first and the last byte, from 0, as in HTTP. */
export interface ByteRange {
  readonly start: number;
  readonly end: number;
}

export const NO_LONGER_KEPT = 'That file is no longer kept.';

/** The store has failed, which says nothing about the file. */
export class StoreAwayError extends UserError {}

/** Where files are kept. A file never changes, and has no name but its key. */
export interface FileStore {
  /** The file is there whole and durable, or on any failure not at all. */
  put(key: string, content: AsyncIterable<Buffer | string>, signal?: AbortSignal): Promise<StoredFile>;
  /** Throws `NotFoundError` before any byte is read. */
  get(key: string, range?: ByteRange): Promise<Readable>;
  /** For readers that need a file on this machine, while `work` lasts. */
  withLocalPath<T>(key: string, work: (path: string) => Promise<T>): Promise<T>;
  /** With whatever a crash left of it unfinished. A file that is not there is no error. */
  remove(key: string): Promise<void>;
  /** The keys under a directory that were written before a time, with those of files that a crash left unfinished. */
  list(directory: string, writtenBefore: Date): AsyncIterable<string>;
}

/** A key that no file has, under a directory such as `/secure` or `a/b`. */
export function newFileKey(directory: string): string {
  return posix.join(insideStore(directory), randomUUID());
}

/** A path relative to the store. One that could lead outside it is refused. */
export function insideStore(path: string): string {
  if (!staysInside(path)) throw new UserError(`${quoted(path)} is not a place inside the folder where files are kept.`);
  return partsOf(path).join('/');
}

export function staysInside(path: string): boolean {
  return !partsOf(path).includes('..') && !/\p{Cc}/u.test(path);
}

function partsOf(path: string): string[] {
  return path.split(/[/\\]/).filter((part) => part !== '' && part !== '.');
}
