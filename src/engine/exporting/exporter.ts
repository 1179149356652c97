import type { Column, Table } from '../model.js';

export type ExporterKind = 'file' | 'database' | 'http';

/** The fields in which expressions stand: a statement, and templates. */
export const TEXT_LABELS = {
  directory: 'Directory',
  fileName: 'File Name',
  recipients: 'Recipients',
  subject: 'Subject',
  message: 'Message',
  statement: 'Statement',
  url: 'URL',
  headers: 'Headers',
  body: 'Body',
} as const;

export type TextProperty = keyof typeof TEXT_LABELS;

/** A table whose records are computed to be sent. Only an HTTP Exporter stores any: its replies. */
export interface Exporter extends Table, Readonly<Partial<Record<TextProperty, string | null>>> {
  readonly exports: ExporterKind;
  readonly successExpression?: string | null;
  readonly fileTableId?: number | null;
}

export function isExporter<T extends Partial<Table>>(table: T): table is T & Exporter {
  return table.exports !== undefined;
}

/** What an HTTP Exporter stores beside its attributes. The ids are far past those that objects are given. */
export const REPLY = {
  url: { id: 999_997_000, name: '_url', type: 'bigstring' },
  status: { id: 999_997_001, name: '_status', type: 'integer' },
  success: { id: 999_997_002, name: '_success', type: 'trueFalse' },
  response: { id: 999_997_003, name: '_response', type: 'bigstring' },
} as const satisfies Record<string, Column>;

export function keepsNothing({ name }: Pick<Table, 'name'>): string {
  return `${name} is an exporter, so it stores no records.`;
}
