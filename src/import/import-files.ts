import { createHash } from 'node:crypto';
import type { Table } from '../engine/model.js';
import { idArray } from '../engine/storage/segment.js';
import type { ReadOptions } from '../formats/read-options.js';
import type { Database } from '../platform/database/database.js';
import type { StoredFile } from '../platform/files/file-store.js';
import { sql } from '../platform/sql.js';
import { UserError } from '../platform/user-error.js';

/** Where uploads, originals and rejected rows are, in the file store. */
export const IMPORTS_DIRECTORY = 'imports';

/** Two imports have the same content if either hash is the same. */
export interface Content {
  readonly fileHash: string;
  /** Of the values that were read, which a file keeps when it is saved again or packed. Only for one that adds. */
  readonly rowsHash: string | null;
}

/** The files that are kept with an import's recordset. */
export interface ImportFiles {
  readonly recordsetId: number;
  readonly tableId: number;
  readonly fileName: string;
  readonly originalKey: string;
  readonly originalSize: number;
  readonly rejectedKey: string | null;
  readonly rejectedRows: number;
}

/** Another sheet of the same workbook is other content. */
export function fileHashOf({ hash }: StoredFile, { entry, sheet, recordPath }: ReadOptions): string {
  return createHash('sha256')
    .update(JSON.stringify([hash, entry, sheet, recordPath]))
    .digest('hex');
}

/** The caller holds the table's lock until it commits, so that of two imports at once the second sees the first. */
export async function requireNewContent(db: Database, table: Table, fileName: string, content: Content): Promise<void> {
  const [earlier] = await db.rows<{ id: number; name: string }>(sql`
    select r.id, r.file_name as name from millrace.import_file f join millrace.recordset r on r.id = f.recordset_id
    where r.table_id = ${table.id} and r.status = 'complete'
      and (f.file_hash = ${content.fileHash} or f.rows_hash = ${content.rowsHash}) limit 1`);
  if (!earlier) return;
  throw new RepeatedContentError(
    `The content of ${fileName} has already been added to ${table.name}, from ${earlier.name} as recordset ${earlier.id}, and would count twice.`,
  );
}

export class RepeatedContentError extends UserError {}

export async function noteImportFiles(
  db: Database,
  recordsetId: number,
  files: Content & { original: StoredFile; rejected: StoredFile | undefined; rejectedRows: number },
): Promise<void> {
  const { original, fileHash, rowsHash, rejected, rejectedRows } = files;
  await db.execute(sql`
    insert into millrace.import_file (recordset_id, original_key, original_size, file_hash, rows_hash, rejected_key, rejected_rows)
    values (${recordsetId}, ${original.key}, ${original.size}, ${fileHash}, ${rowsHash}, ${rejected?.key ?? null}, ${rejectedRows})`);
}

/** A recordset whose records have all been deleted has no files any more. */
export function importFilesOf(db: Database, recordsetIds: readonly number[]): Promise<ImportFiles[]> {
  return db.rows<ImportFiles>(sql`
    select r.id as "recordsetId", r.table_id as "tableId", r.file_name as "fileName", original_key as "originalKey",
      original_size::float8 as "originalSize", rejected_key as "rejectedKey", rejected_rows as "rejectedRows"
    from millrace.import_file join millrace.recordset r on r.id = recordset_id
    where r.id = any (${idArray(recordsetIds)}) and r.deleted_at is null`);
}
