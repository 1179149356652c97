import { createReadStream } from 'node:fs';
import { buffer } from 'node:stream/consumers';
import iconv from 'iconv-lite';
import { UserError } from '../platform/user-error.js';
import type { ReadRequest } from './table-reader.js';

const START_BYTES = 4096;

const SIGNATURES = [
  ['PK\x03\x04', 'an Excel workbook or a zip archive'],
  ['\xd0\xcf\x11\xe0', 'an Excel 97 workbook or another Office file'],
  ['\x1f\x8b', 'a gzip archive'],
  ['%PDF-', 'a PDF document'],
  ['\x89PNG', 'an image'],
  ['\xff\xd8\xff', 'an image'],
] as const;

/** Refuses a file that is not delimited text, by what it holds: a name's ending proves nothing. */
export async function refuseOtherFormats({ path, fileName }: ReadRequest, encoding: string): Promise<void> {
  const bytes = await buffer(createReadStream(path, { end: START_BYTES - 1 }));
  const start = bytes.toString('latin1');
  const kind =
    SIGNATURES.find(([signature]) => start.startsWith(signature))?.[1] ?? kindOfText(iconv.decode(bytes, encoding));
  if (kind) throw new UserError(`${fileName} is ${kind}. Millrace reads delimited text: save it as CSV in UTF-8.`);
}

function kindOfText(text: string): string | undefined {
  if (/^[^\n\r]*\0/.test(text)) return 'binary, or UTF-16 text without its byte order mark';
  if (/^\s*(?:\[\s*)?\{\s*"[^"]*"\s*:/.test(text)) return 'JSON';
  return /^\s*<(?:\?xml|!doctype|html)/i.test(text) ? 'XML or HTML' : undefined;
}
