import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import ExcelJS from 'exceljs';
import { pack } from 'tar-stream';
import { ZipFile } from 'yazl';
import { EXPORT_FORMATS, type ExportAttribute, type TextRow } from '../../src/formats/write-table.js';

type Files = Record<string, string | Buffer>;

export function zip(files: Files, options = {}) {
  const archive = new ZipFile();
  for (const [name, content] of Object.entries(files)) archive.addBuffer(Buffer.from(content), name, options);
  archive.end();
  return buffer(archive.outputStream);
}

export function tar(files: Files) {
  const archive = pack();
  for (const [name, content] of Object.entries(files)) archive.entry({ name }, content);
  archive.finalize();
  return buffer(archive);
}

/** A workbook as another program writes it. */
export async function workbook(fill: (book: ExcelJS.Workbook) => unknown) {
  const book = new ExcelJS.Workbook();
  fill(book);
  return Buffer.from(await book.xlsx.writeBuffer());
}

export function exported(
  format: keyof typeof EXPORT_FORMATS,
  attributes: readonly ExportAttribute[],
  rows: readonly TextRow[],
  timeZone?: string,
) {
  return buffer(EXPORT_FORMATS[format].write(attributes, Readable.from([rows]), { timeZone }));
}
