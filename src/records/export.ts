import type { Writable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { copyRowsOut } from '../engine/reading/copy-out.js';
import { countRows } from '../engine/reading/count.js';
import type { Reading } from '../engine/reading/reading.js';
import { streamRows } from '../engine/reading/stream.js';
import { tooLongForExcel, tooManyForExcel } from '../formats/export/excel-refusals.js';
import type { ExportAttribute } from '../formats/export/export-format.js';
import { MAX_EXCEL_CELL_LENGTH, MAX_EXCEL_RECORDS } from '../formats/limits.js';
import { EXPORT_FORMATS } from '../formats/write-table.js';
import { findNamed } from '../platform/names.js';
import { join, sql, type Sql } from '../platform/sql.js';
import { UserError } from '../platform/user-error.js';
import { isText } from '../platform/value-type.js';
import { formatCount } from '../platform/wording.js';
import { copyToCsv } from './copy-to-csv.js';

export type ExportFormatName = 'csv' | 'xlsx' | 'json';
export const EXPORT_FORMAT_NAMES: readonly ExportFormatName[] = ['csv', 'xlsx', 'json'];

export interface Export {
  readonly extension: string;
  readonly mediaType: string;
  /** Streams the records to `output`, and ends it. */
  writeTo(output: Writable): Promise<void>;
}

/** What the format cannot hold is refused here, since a download that has begun can no longer give a reason. */
export async function prepareExport(reading: Reading, format: ExportFormatName): Promise<Export> {
  if (format === 'xlsx') await requireFitForExcel(reading);
  const { extension, mediaType, write } = EXPORT_FORMATS[format];
  const attributes = headings(reading);
  const settings = { timeZone: reading.model.system.timeZone, title: reading.screen.title };
  const copies = format === 'csv' && !reading.context.db.manager.queryRunner;
  return {
    extension,
    mediaType,
    writeTo: (output) =>
      copies
        ? pipeline(copyToCsv(attributes, copyRowsOut(reading), settings.timeZone), output)
        : streamRows(reading, (batches) => pipeline(write(attributes, batches, settings), output)),
  };
}

export async function requireWithinLimit(reading: Reading, limit: number): Promise<void> {
  const count = await countPast(reading, limit);
  if (count !== null) throw pastDownloadLimit(count, limit);
}

export function pastDownloadLimit(count: number, limit: number): UserError {
  return new UserError(
    `The download would have ${formatCount(count)} records, and the Table Download Limit is ${formatCount(limit)}. Filter them, or ask an administrator to raise it in the System Configuration.`,
  );
}

/** The number of rows, if it is past the limit. They are counted only where it could be. */
async function countPast(reading: Reading, limit: number): Promise<number | null> {
  const count = reading.pinned.records > limit ? await countRows(reading) : 0;
  return count > limit ? count : null;
}

/** In JSON, the second of two columns with one label would replace the first. */
export function headings({ shown }: Reading): ExportAttribute[] {
  const attributes: ExportAttribute[] = [];
  for (const { label, type } of shown) {
    let name = label;
    for (let copy = 2; findNamed(attributes, name); copy++) name = `${label} ${copy}`;
    attributes.push({ name, type: type.type });
  }
  return attributes;
}

async function requireFitForExcel(reading: Reading): Promise<void> {
  if ((await countPast(reading, MAX_EXCEL_RECORDS)) !== null) throw tooManyForExcel();
  const texts = reading.shown.filter(({ type }) => isText(type.type));
  if (texts.length === 0) return;
  const [[name] = []] = await reading.remembered(tooLongSql(texts, reading.rowsWith(texts)));
  if (name != null) throw tooLongForExcel(name);
}

/** Gives the label of one of these columns that has a value too long for an Excel cell, or null. */
export function tooLongSql(texts: readonly { readonly value: Sql; readonly label: string }[], rows: Sql): Sql {
  // The number of bytes is known without reading a value, and rules out nearly all.
  const tests = texts.map(
    ({ value, label }) => sql`when octet_length(${value}) > ${MAX_EXCEL_CELL_LENGTH}
      and length(${value}) > ${MAX_EXCEL_CELL_LENGTH} then ${label}`,
  );
  return sql`select min(case ${join(tests, sql` `)} end) from (${rows}) shown`;
}
