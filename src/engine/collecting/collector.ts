import type { Table } from '../model.js';

export type CollectorKind = 'file' | 'database' | 'http';

/** What the engine needs of a File Collector. The three texts are templates. */
export interface FileCollector extends Table {
  readonly collects: 'file';
  readonly sourceType: 'specifiedDirectory' | 'managedFile';
  readonly fileType: string;
  readonly directory: string | null;
  readonly filePattern: string | null;
  readonly archiveDirectory: string | null;
  readonly errorDirectory: string | null;
}

export interface DatabaseCollector extends Table {
  readonly collects: 'database';
  readonly statement: string | null;
}

export interface HttpCollector extends Table {
  readonly collects: 'http';
  readonly url: string | null;
  readonly headers: string | null;
  readonly body: string | null;
}

/** A table whose records come from outside, for each recordset of its readers. It stores none. */
export type Collector = FileCollector | DatabaseCollector | HttpCollector;

export function isCollector<T extends Partial<Table>>(table: T): table is T & Collector {
  return table.collects !== undefined;
}

export function storesNothing({ name }: Pick<Table, 'name'>): string {
  return `${name} is a collector, so it stores no records. Use its Preview, or a table that reads it.`;
}
