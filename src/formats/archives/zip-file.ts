import { createReadStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import { pipeline } from 'node:stream/promises';
import { crc32, createInflateRaw } from 'node:zlib';
import yauzl, { type Entry } from 'yauzl';
import { UserError } from '../../platform/user-error.js';
import { formatCount } from '../../platform/wording.js';
import { MAX_ARCHIVE_ENTRIES } from '../limits.js';
import type { ReadRequest } from '../table-reader.js';
import { damaged, requireUnpackable } from './refusals.js';

const CHUNK_BYTES = 120 * 1024;
const STORED = 0;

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

  /** Its time of day is read in this machine's zone, unless the archive gives an instant. */
  modifiedAt(name: string): Date | undefined {
    return this.entries.get(name)?.getLastModDate();
  }

  /** An entry is held to its stated size and checksum. */
  async *read(name: string): AsyncIterable<Buffer> {
    const { request } = this;
    const entry = this.entries.get(name);
    if (!entry) throw new UserError(`${request.fileName} is damaged: its part ${name} is missing.`);
    if (entry.isEncrypted()) throw new UserError(`${request.fileName} has a password. Save it without one.`);
    requireUnpackable(request, entry.uncompressedSize, this.packedBytes);
    try {
      let checksum = 0;
      let size = 0;
      for await (const bytes of await entryBytes(request.path, entry)) {
        request.signal?.throwIfAborted();
        if ((size += bytes.length) > entry.uncompressedSize) throw new Error('Wrong size');
        checksum = crc32(bytes, checksum);
        yield bytes;
      }
      if (checksum !== entry.crc32) throw new Error('Wrong checksum');
    } catch (error) {
      throw damaged(request, error);
    }
  }
}

/** yauzl's own stream comes in chunks of 16 KB, and waiting for each took a third of the time to read a workbook. */
async function entryBytes(path: string, entry: Entry): Promise<AsyncIterable<Buffer> | Buffer[]> {
  if (entry.compressedSize === 0) return [];
  const zip = await yauzl.openPromise(path, { autoClose: false });
  const header = await zip.readLocalFileHeaderPromise(entry, { minimal: true }).finally(() => zip.close());
  const packed = createReadStream(path, {
    start: header.fileDataStart,
    end: header.fileDataStart + entry.compressedSize - 1,
    highWaterMark: CHUNK_BYTES,
  });
  if (entry.compressionMethod === STORED) return packed;
  const inflate = createInflateRaw({ chunkSize: CHUNK_BYTES });
  // A failure destroys `inflate`, and so reaches its reader.
  pipeline(packed, inflate).catch(() => undefined);
  return inflate;
}
