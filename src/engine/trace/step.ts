import type { TextRow } from '../../platform/database/database.js';
import type { FileLine } from '../collecting/origin.js';
import type { Column } from '../model.js';
import type { Recordset } from '../recordsets/recordset.entity.js';

/** An In Memory table's records exist only as part of a recordset that read them, through these pipes. */
export interface Within {
  readonly recordsetId: number;
  readonly pipeIds: readonly number[];
}

/** One version of a record. In an In Memory table, `version` is its position. */
export interface Address {
  readonly tableId: number;
  readonly version: number;
  readonly within?: Within;
}

export interface Stamp {
  readonly actorName: string;
  /** As ISO 8601. */
  readonly time: string;
}

export interface TracedRecord extends Address {
  readonly tableName: string;
  readonly attributes: readonly Column[];
  readonly values: TextRow;
  /** The one that holds it, or that it was computed for. */
  readonly recordsetId: number;
  /** Its line in a file, or its input's place. */
  readonly source: number | null;
  /** How many records of its recordset came before it from that source. Known at once only in an In Memory table. */
  readonly ordinal?: number;
  /** The last change that was made to it in place. */
  readonly overwritten: Stamp | null;
}

/** What one pipe gave for a record. */
export interface Inputs {
  /** 0 for the original of a copy. */
  readonly pipeId: number;
  readonly pipe: string;
  readonly isLookup: boolean;
  readonly tableName: string;
  /** Null where that cannot be said. */
  readonly total: number | null;
  /** A page of them, from `offset`. */
  readonly records: readonly TracedRecord[];
  readonly offset: number;
  /** Among several of a set, the one that the record was made for. It may be on another page. */
  readonly own?: TracedRecord;
  /** A File Collector keeps no record, but it can say where this one stood. */
  readonly line?: FileLine;
  /** The source's attributes that the traced attribute depends on. */
  readonly attributeIds: readonly number[];
  readonly notes: readonly string[];
}

/** Something that an expression names, such as `in.Qty`. */
export interface Ingredient {
  readonly label: string;
  readonly text: string | null;
  /** It is a list of so many values, which are among the inputs. `text` has the first few, or is null. */
  readonly count?: number;
  /** Another attribute of the same record. */
  readonly attributeId?: number;
}

export interface Formula {
  /** As it then was. */
  readonly expression: string;
  readonly ingredients: readonly Ingredient[];
}

/** The attribute that is traced. */
export interface Cell extends Column {
  /** Undefined for a Local attribute that can no longer be computed. */
  readonly value: string | null | undefined;
  readonly formula: Formula | null;
}

export type Origin =
  | { readonly kind: 'run' | 'copy' }
  | { readonly kind: 'file'; readonly file: string; readonly line: number }
  | ({ readonly kind: 'insert' | 'update' | 'delete' | 'kept'; readonly note: string | null } & Stamp);

/** Why one record, or one of its values, is what it is. */
export interface Step {
  readonly record: TracedRecord;
  readonly recordset: Recordset;
  readonly origin: Origin;
  readonly cell?: Cell;
  readonly inputs: readonly Inputs[];
  /** The version that an amendment took the place of, and the attributes in which the two differ. */
  readonly before?: { readonly record: TracedRecord; readonly changed: readonly Column[] };
  /** What cannot be said exactly, and why. */
  readonly notes: readonly string[];
}

export interface Asking {
  /** Only what this attribute depends on. */
  readonly attributeId?: number;
  /** How many of each pipe's records to give. */
  readonly size: number;
  /** Where one pipe's page starts. */
  readonly page?: { readonly pipeId: number; readonly offset: number };
}

export function offsetOf({ page }: Asking, pipeId: number): number {
  return page?.pipeId === pipeId ? page.offset : 0;
}

export const STEP_KEY = /^\d{1,15}(?:-\d{1,9}(?:-\d{1,9})+)?$/;

/** Names a step of a table in an address. */
export function keyOf({ version, within }: Address): string {
  return [version, ...(within ? [within.recordsetId, ...within.pipeIds] : [])].join('-');
}

/** For a key that fits `STEP_KEY`. */
export function addressOf(tableId: number, key: string): Address {
  const [version = 0, recordsetId, ...pipeIds] = key.split('-').map(Number);
  return { tableId, version, ...(recordsetId !== undefined && { within: { recordsetId, pipeIds } }) };
}
