import { createHash } from 'node:crypto';
import { UserError } from '../user-error.js';
import { formatCount } from '../wording.js';
import type { StoredFile } from './file-store.js';

type Parts = AsyncIterable<Buffer | string>;

/** Finds a file's size and hash on its way into a store. */
export class Measure {
  private readonly hash = createHash('sha256');
  private size = 0;

  constructor(private readonly mostGigabytes = Infinity) {}

  /** A step of a `pipeline`. */
  readonly passing = (parts: Parts): Parts => this.count(parts);

  storedAs(key: string): StoredFile {
    return { key, size: this.size, hash: this.hash.digest('hex') };
  }

  private async *count(parts: Parts): Parts {
    for await (const part of parts) {
      this.hash.update(part);
      this.size += Buffer.byteLength(part);
      if (this.size > this.mostGigabytes * 1024 ** 3)
        throw new UserError(`The file store takes no file of more than ${formatCount(this.mostGigabytes)} GB.`);
      yield part;
    }
  }
}
