import { createHash } from 'node:crypto';
import { UserError } from '../../platform/user-error.js';
import { counted, formatCount } from '../../platform/wording.js';
import type { Table } from '../model.js';
import type { Pictures } from './turnover.js';

/** How many records a table shows in its default range, before and after. */
export interface TableOutcome {
  readonly table: Table;
  readonly recordsBefore: number;
  readonly recordsAfter: number;
  /** The recordset that becomes the latest, where the table shows only that and it changes. */
  readonly shownAgain: number | null;
}

export function outcomeOf(table: Table, { before, after }: Pictures): TableOutcome {
  const shownAgain = after.recordsetId === before.recordsetId ? null : after.recordsetId;
  return { table, recordsBefore: before.records, recordsAfter: after.records, shownAgain };
}

export function describeOutcome({ table, recordsBefore, recordsAfter }: TableOutcome, done: boolean): string {
  const shows = done ? 'now shows' : 'would show';
  return `${table.name} ${shows} ${counted(recordsAfter, 'record')}, in place of ${formatCount(recordsBefore)}.`;
}

/** Stands for all that a preview showed. */
export function digestOf(shown: unknown): string {
  return createHash('sha256').update(JSON.stringify(shown)).digest('base64url');
}

/** `previewed` is the digest that the user confirmed, if there was a preview. */
export function requireAsPreviewed(digest: string, previewed: string | undefined): void {
  if (previewed === undefined || previewed === digest) return;
  throw new UserError('The data has changed since the preview. Nothing was done: look again.');
}
