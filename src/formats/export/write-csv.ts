import { isText, type ScalarType } from '../../platform/value-type.js';
import { escapeFormula } from '../formula-escape.js';
import { TimeZone } from '../values/time-zone.js';
import { type ExportAttribute, type TableWriter, truthWord, type ValueWriter } from './export-format.js';
import { spreadsheetTime } from './local-time.js';

/** Without it, Excel reads UTF-8 in the machine's own code page. */
export const BYTE_ORDER_MARK = '\ufeff';
/** Any separator that a reader might try, padding that one would trim, and what would pass for another format. */
const NEEDS_QUOTES = /[",;|\t\r\n]|^[\s<[{]|\s$| {2}/;

export const writeCsv: TableWriter = async function* (attributes, batches, { timeZone } = {}) {
  const writers = attributes.map(({ type }) => csvWriter(type, TimeZone.named(timeZone)));
  // Held back until the first batch, so that a query that fails at once has written nothing.
  let text = csvHeader(attributes);
  for await (const rows of batches) {
    for (const row of rows) {
      const cells = writers.map((write, index) => (row[index] == null ? '' : write(row[index])));
      // A row with nothing in it would be no record at all.
      if (!cells.some(Boolean)) cells[0] = '""';
      text += `${cells.join(',')}\r\n`;
    }
    if (text) yield text;
    text = '';
  }
  if (text) yield text;
};

export function csvHeader(attributes: readonly ExportAttribute[]): string {
  return `${BYTE_ORDER_MARK}${attributes.map(({ name }) => csvText(name)).join(',')}\r\n`;
}

export function csvWriter(type: ScalarType, zone: TimeZone): ValueWriter {
  if (isText(type)) return csvText;
  if (type === 'trueFalse') return truthWord;
  if (type === 'datetime') return (value) => spreadsheetTime(value, zone);
  return (value) => value;
}

function csvText(value: string): string {
  return csvCell(escapeFormula(value));
}

export function csvCell(text: string): string {
  return NEEDS_QUOTES.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}
