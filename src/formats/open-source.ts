import { UserError } from '../platform/user-error.js';
import { openDelimited } from './delimited/open-delimited.js';
import { openFixedWidth } from './fixed-width/open-fixed-width.js';
import { signatureOf } from './signatures.js';
import type { ReadRequest } from './table-reader.js';
import type { Evidence, TableSource } from './table-source.js';
import { openText } from './text-file.js';

const JSON_START = /^\s*(?:(?:\[\s*)?\{\s*(?:\}|"(?:[^"\\]|\\.)*"\s*:)|\[\s*\]\s*$|\[\s*\[\s*["\d-])/;
const XML_START = /^\s*<(?:\?xml|!--|!DOCTYPE|[\p{L}_][^<>]*>\s*<)/u;

/** Opens a file that is no archive. Each format's libraries are loaded on first need, so that commands start fast. */
export async function openSource(request: ReadRequest, evidence: Evidence): Promise<TableSource> {
  const refusal = (kind: string): UserError =>
    new UserError(`${request.fileName} is ${kind}. Save it as CSV in UTF-8, or as an Excel workbook (.xlsx).`);
  const signature = await signatureOf(request);
  if (typeof signature === 'object') throw refusal(signature.unread);
  const { format, fileName } = request;
  if (format && (format === 'excel') !== (signature === 'zip'))
    throw new UserError(
      `${fileName} is ${format === 'excel' ? 'not ' : ''}an Excel workbook, which is not the chosen type.`,
    );
  if (signature === 'zip') return (await import('./excel/open-workbook.js')).openWorkbook(request, evidence);
  const file = await openText(request);
  if (/^[^\n\r]*\0/.test(file.start)) throw refusal('binary, or UTF-16 text without its byte order mark');
  if (/^\s*<(?:!doctype html|html|table)[\s>]/i.test(file.start) && /<(?:tr|body|head)\b/i.test(file.start)) {
    throw refusal('a web page');
  }
  if (format === 'delimited') return openDelimited(file, request);
  if (format === 'fixedWidth') {
    const source = await openFixedWidth(file, request);
    if (source) return source;
    throw new UserError(`The columns of ${fileName} are not lined up. Give their widths.`);
  }
  // A broken start would otherwise pass for a column of text.
  const claims = (ending: RegExp, mark: RegExp): boolean => ending.test(request.fileName) && mark.test(file.start);
  if (format ? format === 'json' : JSON_START.test(file.start) || claims(/\.(?:jsonl?|ndjson)$/i, /[[{]/)) {
    return (await import('./nested/open-json.js')).openJson(file, request, evidence);
  }
  if (format === 'xml' || XML_START.test(file.start) || claims(/\.xml$/i, /<\//))
    return (await import('./nested/open-xml.js')).openXml(file, request, evidence);
  return (await openFixedWidth(file, request)) ?? openDelimited(file, request);
}
