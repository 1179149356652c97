import { z } from 'zod';
import { sql } from '../platform/sql.js';

/** Where managed files are, in the file store. */
export const MANAGED_DIRECTORY = 'managed';

const MOST_TAG_LENGTH = 100;

/** Tags are the same whatever their letter case. */
export const TAG = z
  .string()
  .trim()
  .regex(/^[\p{L}\p{N}_.-]+$/u, 'can hold only letters, digits, "_", "." and "-".')
  .max(MOST_TAG_LENGTH, `is longer than ${MOST_TAG_LENGTH} characters.`);

/** How a managed file came. All but `source` are for mail. */
export interface Arrival {
  readonly source: 'upload' | 'email';
  readonly from?: readonly string[];
  readonly to?: readonly string[];
  readonly subject?: string | null;
  readonly sentAt?: Date | null;
  /** The names of all the files that came together, its own among them. */
  readonly names?: readonly string[];
}

/** A file that was uploaded or emailed for the File Collectors with its tag. Lists are joined by `;`. */
export interface ManagedFile {
  readonly id: number;
  /** Null for one that replaces a held file. */
  readonly tag: string | null;
  readonly name: string;
  readonly key: string;
  readonly size: number;
  readonly hash: string;
  readonly source: Arrival['source'];
  readonly fromAddress: string | null;
  readonly toAddress: string | null;
  readonly subject: string | null;
  readonly sentAt: Date | null;
  readonly arrivedWith: string;
  readonly addedBy: string;
  readonly addedAt: Date;
}

export const MANAGED_FILE_COLUMNS = sql`id, tag, name, key, size::float8, hash, source, from_address as "fromAddress",
  to_address as "toAddress", subject, sent_at as "sentAt", arrived_with as "arrivedWith", added_by as "addedBy",
  added_at as "addedAt"`;
