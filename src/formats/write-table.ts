import { isText, type ScalarType } from '../platform/value-type.js';
import { escapeFormula } from './formula-escape.js';

/** Values as PostgreSQL writes them, with ISO dates: `t`, `2026-03-31 17:05:00.5+00`. */
export type TextRow = readonly (string | null)[];

export interface ExportAttribute {
  readonly name: string;
  readonly type: ScalarType;
}

export interface ExportFormat {
  readonly label: string;
  readonly extension: string;
  readonly mediaType: string;
  write(attributes: readonly ExportAttribute[], batches: AsyncIterable<readonly TextRow[]>): AsyncIterable<string>;
}

export const EXPORT_FORMATS = {
  csv: { label: 'CSV', extension: 'csv', mediaType: 'text/csv; charset=utf-8', write: writeCsv },
  json: { label: 'JSON', extension: 'json', mediaType: 'application/json; charset=utf-8', write: writeJson },
} as const satisfies Record<string, ExportFormat>;

type ValueWriter = (value: string) => string;

/** Without it, Excel reads UTF-8 in the machine's own code page. */
const BYTE_ORDER_MARK = '\ufeff';
/** Any separator that a reader might try, and padding that one would trim. */
const NEEDS_QUOTES = /[",;|\t\r\n]|^\s|\s$/;

async function* writeCsv(
  attributes: readonly ExportAttribute[],
  batches: AsyncIterable<readonly TextRow[]>,
): AsyncIterable<string> {
  const writers = attributes.map(({ type }) => csvWriter(type));
  // Held back until the first batch, so that a query that fails at once has written nothing.
  let text = `${BYTE_ORDER_MARK}${attributes.map(({ name }) => csvText(name)).join(',')}\r\n`;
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
}

function csvWriter(type: ScalarType): ValueWriter {
  if (isText(type)) return csvText;
  if (type === 'trueFalse') return truthWord;
  // Excel takes a time with an offset for text, and one without an offset is read back as UTC.
  if (type === 'datetime') return (value) => (value.endsWith('+00') ? value.slice(0, -3) : value);
  return (value) => value;
}

function csvText(value: string): string {
  const text = escapeFormula(value);
  return NEEDS_QUOTES.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

async function* writeJson(
  attributes: readonly ExportAttribute[],
  batches: AsyncIterable<readonly TextRow[]>,
): AsyncIterable<string> {
  // Written as text: an object would move names such as "2026" to the front, and lose "__proto__".
  const members = attributes.map(({ name, type }) => ({ key: `${JSON.stringify(name)}:`, write: jsonWriter(type) }));
  let isFirst = true;
  for await (const rows of batches) {
    let text = '';
    for (const row of rows) {
      const record = members.map(({ key, write }, index) => key + (row[index] == null ? 'null' : write(row[index])));
      text += `${isFirst ? '[' : ','}\n{${record.join(',')}}`;
      isFirst = false;
    }
    if (text) yield text;
  }
  yield isFirst ? '[]\n' : '\n]\n';
}

function jsonWriter(type: ScalarType): ValueWriter {
  if (type === 'trueFalse') return truthWord;
  // JSON has no number for NaN or Infinity.
  if (type === 'float') return (value) => (Number.isFinite(Number(value)) ? value : JSON.stringify(value));
  if (type === 'datetime') return (value) => JSON.stringify(value.replace(' ', 'T').replace(/[-+]\d\d$/, '$&:00'));
  return (value) => JSON.stringify(value);
}

function truthWord(value: string): string {
  return value === 't' ? 'true' : 'false';
}
