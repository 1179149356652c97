import { stat } from 'node:fs/promises';
import { crc32 } from 'node:zlib';
import yauzl, { type Entry } from 'yauzl';
import { UserError } from '../../platform/user-error.js';
import { formatCount } from '../../platform/wording.js';
import { MAX_ARCHIVE_ENTRIES } from '../limits.js';
import type { ReadRequest } from '../table-reader.js';
import { damaged, requireUnpackable } from './refusals.js';

/** A zip file's entries. It holds no file open between reads, so nothing has to close it. */
export class ZipFile {
  private constructor(
    private readonly request: ReadRequest,
    private readonly packedBytes: number,
    private readonly entries: ReadonlyMap<string, Entry>,
  ) {}

  static async open(request: ReadRequest): Promise<ZipFile> {
    const entries = new Map<string, Entry>();
    try {
      for await (const entry of (await yauzl.openPromise(request.path)).eachEntry()) {
        entries.set(entry.fileName, entry);
        if (entries.size <= MAX_ARCHIVE_ENTRIES) continue;
        throw new UserError(`${request.fileName} holds more than ${formatCount(MAX_ARCHIVE_ENTRIES)} files.`);
      }
    } catch (error) {
      throw damaged(request, error);
    }
    return new ZipFile(request, (await stat(request.path)).size, entries);
  }

  get names(): string[] {
    return [...this.entries.keys()];
  }

  /** An Office document is a zip file too. */
  get isDocument(): boolean {
    return this.entries.has('[Content_Types].xml') || this.entries.has('META-INF/manifest.xml');
  }

  sizeOf(name: string): number {
    return this.entries.get(name)?.uncompressedSize ?? 0;
  }

  /** yauzl holds an entry to its stated size, so that size is the one to check. It leaves the checksum to us. */
  async *read(name: string): AsyncIterable<Buffer> {
    const { request } = this;
    const entry = this.entries.get(name);
    if (!entry) throw new UserError(`${request.fileName} is damaged: its part ${name} is missing.`);
    if (entry.isEncrypted()) throw new UserError(`${request.fileName} has a password. Save it without one.`);
    requireUnpackable(request, entry.uncompressedSize, this.packedBytes);
    const zip = await yauzl.openPromise(request.path, { autoClose: false });
    try {
      let checksum = 0;
      for await (const bytes of (await zip.openReadStreamPromise(entry)) as AsyncIterable<Buffer>) {
        request.signal?.throwIfAborted();
        checksum = crc32(bytes, checksum);
        yield bytes;
      }
      if (checksum !== entry.crc32) throw new Error('Wrong checksum');
    } catch (error) {
      throw damaged(request, error);
    } finally {
      zip.close();
    }
  }
}
