import { createReadStream } from 'node:fs';
import { buffer } from 'node:stream/consumers';

export const BYTES = 'application/octet-stream';
export const PDF = 'application/pdf';

/** The pictures that browsers draw and that can hold no script. SVG can. */
export const PICTURES = ['image/png', 'image/apng', 'image/jpeg', 'image/gif', 'image/webp', 'image/avif', 'image/bmp'];

export const DELIMITED = ['text/csv', 'text/tab-separated-values'];

/** Text has no signature, so only its name can say which kind it is. */
const TEXT_TYPES = new Map([
  ['csv', 'text/csv'],
  ['tsv', 'text/tab-separated-values'],
  ['txt', 'text/plain'],
  ['md', 'text/markdown'],
  ['json', 'application/json'],
  ['xml', 'application/xml'],
  ['htm', 'text/html'],
  ['html', 'text/html'],
  ['svg', 'image/svg+xml'],
  ['eml', 'message/rfc822'],
]);

/** Signatures of a few plain letters, which text can begin with: a CSV's "BMI" would pass for a bitmap's "BM". */
const ALSO_TEXT = ['bmp', 'exe', 'gif', 'mp1', 'mp3', 'mts', 'swf', 'xml'];

/** Excel's "Unicode Text" begins with it, and so does a frame of MP1 audio. */
const UTF_16_MARK = Buffer.from([0xff, 0xfe]);

const SAMPLE_BYTES = 1024;

export async function mediaTypeOf(path: string, extension: string | null): Promise<string> {
  const { fileTypeFromFile } = await import('file-type');
  // It throws on some files that end within their header.
  const found = await fileTypeFromFile(path).catch(() => undefined);
  const sample = await buffer(createReadStream(path, { end: SAMPLE_BYTES - 1 }));
  const isBinary = sample.includes(0) && !sample.subarray(0, 2).equals(UTF_16_MARK);
  if (found && (isBinary || !ALSO_TEXT.includes(found.ext))) return found.mime;
  return TEXT_TYPES.get(extension ?? '') ?? (isBinary ? BYTES : found?.ext === 'xml' ? found.mime : 'text/plain');
}
