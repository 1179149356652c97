import { crc32 } from 'node:zlib';
import type { Database, TextRow } from '../../platform/database/database.js';
import { UserError } from '../../platform/user-error.js';
import type { DataRange } from '../model.js';
import type { Pin } from '../storage/pin.js';

/** Text as it was typed, by attribute id. Null empties a value. */
export type Values = ReadonlyMap<number, string | null>;

/** The record that someone saw. */
export interface Seen {
  readonly version: number;
  /** Its `stampOf`. A change that is made in place keeps the version, so only this can tell that one was made. */
  readonly stamp?: number;
}

export type Change =
  | {
      readonly action: 'insert';
      readonly values: Values;
      /** For a deleted record that comes back. */
      readonly uid?: string;
      /** It describes a stored file, and so may fill any of a file table's attributes. Never set from what is typed. */
      readonly describesFile?: boolean;
    }
  | ({ readonly action: 'update'; readonly values: Values } & Seen)
  | ({ readonly action: 'delete' } & Seen);

export interface TableChanges {
  readonly tableId: number;
  /** Where the records must still be. Unless it is given, the table's Default Data Range. */
  readonly range?: DataRange;
  /** A function is called once the table is locked, so that nothing that it finds can be stale. */
  readonly changes: readonly Change[] | ((db: Database, pinned: Pin) => Promise<readonly Change[]>);
}

export interface Save {
  /** Each table once. */
  readonly tables: readonly TableChanges[];
  readonly note?: string | null;
  /** What this transaction has already saved in other tables, and is to be rolled back with it. */
  readonly alongside?: readonly Saved[];
}

export interface Saved {
  readonly tableId: number;
  /** Null where nothing changed, or all of it in place. */
  readonly recordsetId: number | null;
  readonly inserted: number;
  readonly updated: number;
  readonly deleted: number;
}

/** A save's records pass through memory, for their old and new values. */
export const MOST_RECORDS = 200_000;
export const MOST_NOTE_LENGTH = 2000;

/** Why one of a table's changes cannot be made. */
export interface Objection {
  /** Its place among the table's changes, from 0. */
  readonly index: number;
  readonly attributeId: number | null;
  readonly message: string;
  /** The record has been changed or deleted since it was seen. */
  readonly isStale?: boolean;
  /** For a stale change, the record as it now is. */
  readonly current?: Seen;
}

export class ChangesRefusedError extends UserError {
  constructor(
    message: string,
    details: readonly string[],
    readonly tableId: number,
    readonly objections: readonly Objection[],
  ) {
    super(message, details);
  }
}

/** A computed table's first edit can offer to turn the setting on. */
export class AuditNeededError extends UserError {}

/** `values` are those of all the table's readable attributes, as they are stored. */
export function stampOf(values: TextRow): number {
  return crc32(JSON.stringify(values));
}
