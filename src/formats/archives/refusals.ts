import { UserError } from '../../platform/user-error.js';
import { formatCount } from '../../platform/wording.js';
import { ALWAYS_UNPACKED_BYTES, MAX_PACKING_RATIO, MAX_UNPACKED_BYTES } from '../limits.js';
import type { ReadRequest } from '../table-reader.js';

export function requireUnpackable({ fileName }: ReadRequest, unpackedBytes: number, packedBytes: number): void {
  const most = Math.min(MAX_UNPACKED_BYTES, Math.max(ALWAYS_UNPACKED_BYTES, packedBytes * MAX_PACKING_RATIO));
  if (unpackedBytes <= most) return;
  const limit = `${formatCount(Math.floor(most / 1024 ** 2))} MB`;
  throw new UserError(`${fileName} unpacks to more than ${limit}, which is the limit for a file of its size.`);
}

/** What an unpacking library throws is about the file, unless the system or a cancellation caused it. */
export function damaged({ fileName, signal }: ReadRequest, error: unknown): unknown {
  if (error instanceof UserError || signal?.aborted || (error as NodeJS.ErrnoException).syscall) return error;
  return new UserError(`${fileName} is a damaged or incomplete archive or Excel workbook. Save or download it again.`);
}
