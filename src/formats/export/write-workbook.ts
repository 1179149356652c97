import { type PassThrough, Readable } from 'node:stream';
import { ZipFile } from 'yazl';
import { UserError } from '../../platform/user-error.js';
import type { ScalarType } from '../../platform/value-type.js';
import { EPOCH_SERIAL, FIRST_AGREED_SERIAL } from '../excel/serial-dates.js';
import { EXCEL_DIGITS, MAX_EXCEL_CELL_LENGTH, MAX_EXCEL_RECORDS } from '../limits.js';
import { clockTimeOf, DAY_MS, TimeZone } from '../values/time-zone.js';
import { tooLongForExcel, tooManyForExcel } from './excel-refusals.js';
import type { ExportAttribute, TableWriter, TextRow, ValueWriter } from './export-format.js';
import { spreadsheetTime } from './local-time.js';
import { fixedParts, MAX_PLACES, SHEET_END, SHEET_PART, sheetStart, STYLE, xmlText } from './workbook-parts.js';

/** The quickest level already packs a sheet to a seventh. */
const COMPRESSION_LEVEL = 1;
/** A zip entry whose size is not known beforehand holds 4 GB, in the form that every Excel opens. */
const MAX_SHEET_BYTES = 0xffff_0000;
/** A time that a cell holds exactly: no offset, and nothing finer than a millisecond. */
const PLAIN_TIME = /^.{10} .{8}(\.\d{1,3})?$/;

export const writeWorkbook: TableWriter = async function* (attributes, batches, { timeZone, title = '' } = {}) {
  const zip = new ZipFile();
  const output = zip.outputStream as PassThrough;
  const sheet = Readable.from(sheetXml(attributes, batches, TimeZone.named(timeZone)), { objectMode: false });
  for (const source of [sheet, zip]) source.on('error', (error: Error) => output.destroy(error));
  for (const [name, xml] of Object.entries(fixedParts(title))) zip.addBuffer(Buffer.from(xml), name);
  zip.addReadStream(sheet, SHEET_PART, { compressionLevel: COMPRESSION_LEVEL });
  zip.end();
  try {
    yield* output as AsyncIterable<Buffer>;
  } finally {
    sheet.destroy();
  }
};

async function* sheetXml(
  attributes: readonly ExportAttribute[],
  batches: AsyncIterable<readonly TextRow[]>,
  zone: TimeZone,
): AsyncIterable<Buffer> {
  const columns = attributes.map(({ name, type }, at) => ({
    start: `<c r="${columnLetters(at)}`,
    write: cellWriter(name, type, zone),
  }));
  const header = attributes.map(({ name }, at) => `${columns[at]?.start}1"${textCell(name, STYLE.header)}`);
  const widths = attributes.map(({ name, type }) => Math.max(name.length + 2, type === 'date' ? 12 : 20));
  yield Buffer.from(`${sheetStart(widths)}<row r="1">${header.join('')}</row>`);
  let line = 1;
  let size = 0;
  for await (const rows of batches) {
    if (line - 1 + rows.length > MAX_EXCEL_RECORDS) throw tooManyForExcel();
    let xml = '';
    for (const row of rows) {
      const reference = `${++line}"`;
      xml += `<row r="${reference}>`;
      columns.forEach(({ start, write }, at) => {
        if (row[at] != null) xml += start + reference + write(row[at]);
      });
      xml += '</row>';
    }
    const bytes = Buffer.from(xml);
    if ((size += bytes.length) > MAX_SHEET_BYTES)
      throw new UserError('The records are more than the 4 GB of an Excel sheet. Filter them, or export CSV.');
    yield bytes;
  }
  yield Buffer.from(SHEET_END);
}

/** Gives what follows a cell's reference. Whatever Excel would change goes as text. */
function cellWriter(name: string, type: ScalarType, zone: TimeZone): ValueWriter {
  switch (type) {
    case 'string':
    case 'bigstring':
      return (value) => {
        if (value.length > MAX_EXCEL_CELL_LENGTH) throw tooLongForExcel(name);
        return textCell(value);
      };
    case 'integer':
    case 'decimal':
      return (value) => {
        const point = value.indexOf('.');
        const places = point < 0 ? 0 : value.length - point - 1;
        return places <= MAX_PLACES && fitsExcel(value) ? numberCell(value, STYLE.places + places) : textCell(value);
      };
    case 'float':
      return (value) => {
        const size = Math.abs(Number(value));
        const isInRange = size === 0 || (size > 1e-307 && size < 1e308);
        return isInRange && fitsExcel(value.split('e')[0] ?? '') ? numberCell(value, 0) : textCell(value);
      };
    case 'date':
      return (value) => dateCell(value, value.length === 10 ? Date.parse(value) : NaN, STYLE.date);
    case 'datetime':
      return (value) => {
        const text = spreadsheetTime(value, zone);
        const plain = PLAIN_TIME.exec(text);
        return dateCell(text, plain ? clockTimeOf(text) + Number(plain[1] ?? 0) * 1000 : NaN, STYLE.datetime);
      };
    case 'trueFalse':
      return (value) => ` t="b"><v>${Number(value === 't')}</v></c>`;
  }
}

/** The zeros that end a fraction are its format's to show. */
function fitsExcel(number: string): boolean {
  if (number.length <= EXCEL_DIGITS) return true;
  const needed = number.includes('.') ? number.replace(/0{1,30}$/, '') : number;
  return needed.replace(/^[-0.]+|\./g, '').length <= EXCEL_DIGITS;
}

function dateCell(text: string, time: number, style: number): string {
  const serial = time / DAY_MS + EPOCH_SERIAL[1900];
  return serial >= FIRST_AGREED_SERIAL ? numberCell(String(serial), style) : textCell(text);
}

function numberCell(value: string, style: number): string {
  return ` s="${style}"><v>${value}</v></c>`;
}

/** An inline string is never evaluated, and the text format keeps it so when someone edits the cell. */
function textCell(text: string, style: number = STYLE.text): string {
  return ` s="${style}" t="inlineStr"><is><t xml:space="preserve">${xmlText(text)}</t></is></c>`;
}

function columnLetters(index: number): string {
  return (index < 26 ? '' : columnLetters(Math.floor(index / 26) - 1)) + String.fromCharCode(0x41 + (index % 26));
}
