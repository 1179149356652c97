import type { Writable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import type { Selection } from '../engine/reading/selection.js';
import { streamRecords } from '../engine/reading/stream.js';
import { column } from '../engine/storage/physical.js';
import { recordsSql } from '../engine/storage/records.js';
import { tooLongForExcel, tooManyForExcel } from '../formats/export/excel-refusals.js';
import type { ExportSettings } from '../formats/export/export-format.js';
import { MAX_EXCEL_CELL_LENGTH, MAX_EXCEL_RECORDS } from '../formats/limits.js';
import { EXPORT_FORMATS } from '../formats/write-table.js';
import type { Context } from '../platform/context.js';
import type { Database } from '../platform/database/database.js';
import { join, sql } from '../platform/sql.js';
import { isText } from '../platform/value-type.js';

export type ExportFormatName = keyof typeof EXPORT_FORMATS;
export const EXPORT_FORMAT_NAMES = Object.keys(EXPORT_FORMATS) as ExportFormatName[];

export interface Export {
  readonly extension: string;
  readonly mediaType: string;
  /** Streams the records to `output`, and ends it. */
  writeTo(output: Writable): Promise<void>;
}

/** What the format cannot hold is refused here, since a download that has begun can no longer give a reason. */
export async function prepareExport(
  { db }: Context,
  selection: Selection,
  format: ExportFormatName,
  settings: ExportSettings,
): Promise<Export> {
  if (format === 'xlsx') await requireFitForExcel(db, selection);
  const { extension, mediaType, write } = EXPORT_FORMATS[format];
  return {
    extension,
    mediaType,
    writeTo: (output) =>
      streamRecords(db, selection, (batches) => pipeline(write(selection.attributes, batches, settings), output)),
  };
}

async function requireFitForExcel(db: Database, { pinned, attributes }: Selection): Promise<void> {
  if (pinned.records > MAX_EXCEL_RECORDS) throw tooManyForExcel();
  const texts = attributes.filter(({ type }) => isText(type));
  if (texts.length === 0) return;
  // The number of bytes is known without reading a value, and rules out nearly all.
  const tests = texts.map(
    ({ id, name }) => sql`when octet_length(${column(id)}) > ${MAX_EXCEL_CELL_LENGTH}
      and length(${column(id)}) > ${MAX_EXCEL_CELL_LENGTH} then ${name}`,
  );
  const { name } = await db.row<{ name: string | null }>(
    sql`select min(case ${join(tests, sql` `)} end) as name from (${recordsSql(pinned, texts)}) records`,
  );
  if (name !== null) throw tooLongForExcel(name);
}
