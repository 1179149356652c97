import { randomUUID } from 'node:crypto';
import { createWriteStream } from 'node:fs';
import { mkdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { PassThrough, type Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import type { MultipartUpload } from '@aws-sdk/client-s3';
import type { S3Settings } from '../s3-settings.js';
import { openBucket, refusalOf, type Bucket } from './bucket.js';
import { insideStore, StoreAwayError, type ByteRange, type FileStore, type StoredFile } from './file-store.js';
import { fileSystemCause } from './locations.js';
import { Measure } from './measure.js';

/** An object has at most 10,000 parts. */
const MOST_GIGABYTES = 150;
const PART_BYTES = 16 * 1024 ** 2;
const PARTS_AT_ONCE = 2;
const WRITE_BYTES = 1024 ** 2;

/** The stores of one installation share their connections. */
const buckets = new WeakMap<S3Settings, Promise<Bucket>>();

/** A store under a directory of an S3 bucket. Local copies stand in the folder `scratch` while they are needed. */
export class S3Store implements FileStore {
  private readonly prefix: string;

  constructor(
    private readonly settings: S3Settings,
    directory: string,
    private readonly scratch: string,
  ) {
    this.prefix = asPrefix(`${settings.prefix}/${directory}`);
  }

  async put(key: string, content: AsyncIterable<Buffer | string>, signal?: AbortSignal): Promise<StoredFile> {
    const [measure, body, object] = [new Measure(MOST_GIGABYTES), new PassThrough(), this.objectAt(key)];
    const reading = pipeline(content, measure.passing, body, { signal });
    // The body's error ends it. If it were aborted, it would not wait for its parts to be removed.
    const sending = this.ask(({ client, Upload }) =>
      new Upload({ client, params: { ...object, Body: body }, partSize: PART_BYTES, queueSize: PARTS_AT_ONCE }).done(),
    ).finally(() => body.destroy());
    const [read, sent] = await Promise.allSettled([reading, sending]);
    if (read.status === 'fulfilled' && sent.status === 'fulfilled') return measure.storedAs(key);
    // It may be there, if only the answer was lost.
    await this.remove(key).catch(() => undefined);
    // The failure of either side ends the other.
    if (sent.status === 'rejected' && sent.reason instanceof StoreAwayError) throw sent.reason;
    await reading;
    throw (sent as PromiseRejectedResult).reason;
  }

  async get(key: string, range?: ByteRange): Promise<Readable> {
    const wanted = { ...this.objectAt(key), Range: range && `bytes=${range.start}-${range.end}` };
    const body = (await this.ask(({ client, sdk }) => client.send(new sdk.GetObjectCommand(wanted)))).Body as Readable;
    const content = new PassThrough();
    body.on('error', (error) => content.destroy(refusalOf(error)));
    // Whoever reads it later still gets an error that came before they listened.
    return body.pipe(content.on('error', () => undefined).on('close', () => body.destroy()));
  }

  async withLocalPath<T>(key: string, work: (path: string) => Promise<T>): Promise<T> {
    const path = join(this.scratch, randomUUID());
    try {
      await this.copyTo(path, key).catch((error: unknown) => {
        const cause = fileSystemCause(error);
        throw cause ? new StoreAwayError(`The file could not be copied into the data folder: ${cause}.`) : error;
      });
      return await work(path);
    } finally {
      await rm(path, { force: true }).catch(() => undefined);
    }
  }

  async remove(key: string): Promise<void> {
    const object = this.objectAt(key);
    await this.ask(({ client, sdk }) => client.send(new sdk.DeleteObjectCommand(object)));
    for (const { Key, UploadId } of await this.unfinished(object.Key))
      if (Key === object.Key)
        await this.ask(({ client, sdk }) => client.send(new sdk.AbortMultipartUploadCommand({ ...object, UploadId })));
  }

  async *list(directory: string, writtenBefore: Date): AsyncIterable<string> {
    const wanted = { Bucket: this.settings.bucket, Prefix: this.prefix + asPrefix(directory) };
    let ContinuationToken: string | undefined;
    do {
      const page = await this.ask(({ client, sdk }) =>
        client.send(new sdk.ListObjectsV2Command({ ...wanted, ContinuationToken })),
      );
      for (const { Key, LastModified } of page.Contents ?? [])
        // A console's "new folder" is an empty object whose name ends in a slash.
        if (Key && !Key.endsWith('/') && LastModified && LastModified < writtenBefore)
          yield Key.slice(this.prefix.length);
      ContinuationToken = page.IsTruncated ? page.NextContinuationToken : undefined;
    } while (ContinuationToken);
    for (const { Key, Initiated } of await this.unfinished(wanted.Prefix))
      if (Key && Initiated && Initiated < writtenBefore) yield Key.slice(this.prefix.length);
  }

  private async copyTo(path: string, key: string): Promise<void> {
    await mkdir(this.scratch, { recursive: true, mode: 0o700 });
    await pipeline(await this.get(key), createWriteStream(path, { mode: 0o600, highWaterMark: WRITE_BYTES }));
  }

  /** Multipart uploads that were begun and not ended. Past the first thousand, the rest wait for the next time. */
  private async unfinished(Prefix: string): Promise<MultipartUpload[]> {
    const { Uploads = [] } = await this.ask(({ client, sdk }) =>
      client.send(new sdk.ListMultipartUploadsCommand({ Bucket: this.settings.bucket, Prefix })),
    );
    return Uploads;
  }

  private async ask<T>(request: (bucket: Bucket) => Promise<T>): Promise<T> {
    const opening = buckets.get(this.settings) ?? openBucket(this.settings);
    buckets.set(this.settings, opening);
    return request(await opening).catch((error: Error) => {
      // The SDK marks the errors of its requests. Any other is a fault, or comes from what was being stored.
      throw '$metadata' in error || error.name === 'CredentialsProviderError' ? refusalOf(error) : error;
    });
  }

  private objectAt(key: string): { Bucket: string; Key: string } {
    return { Bucket: this.settings.bucket, Key: this.prefix + insideStore(key) };
  }
}

/** With a slash at its end, so that `a` does not take in `ab`. */
function asPrefix(directory: string): string {
  const inside = insideStore(directory);
  return inside && `${inside}/`;
}
