import { cellOf } from '../datasource/database/copy-text.js';
import type { ExportAttribute, ValueWriter } from '../formats/export/export-format.js';
import { csvHeader, csvWriter } from '../formats/export/write-csv.js';
import { TimeZone } from '../formats/values/time-zone.js';
import { isText, type ScalarType } from '../platform/value-type.js';

const [TAB, LINE_FEED, RETURN, SPACE, QUOTE, COMMA, BACKSLASH, CAPITAL_N] = [9, 10, 13, 32, 34, 44, 92, 78];
const LAST_ASCII = 127;
const [PLAIN, QUOTED] = [1, 2];

/** The bytes that a value may start with, and go on with, and still be written as it is stored, at most within quotes. */
interface Plain {
  readonly first: Uint8Array;
  readonly later: Uint8Array;
}

function bytes(plain: RegExp, quoted?: RegExp): Uint8Array {
  const characters = Array.from({ length: 256 }, (_, code) => String.fromCharCode(code));
  return Uint8Array.from(characters, (each) => (plain.test(each) ? PLAIN : quoted?.test(each) ? QUOTED : 0));
}

/** In UTF-8, no space and no full-width sign starts with one of these first bytes. */
const PLAIN_TEXT: Plain = {
  first: bytes(/[\w\xc3-\xdf\xe4-\xee]/),
  later: bytes(/[\w .:/@&'()+#%*!?=\x80-\xff-]/, /[,;|]/),
};
const PLAIN_FIGURES: Plain = { first: bytes(/[\d-]/), later: bytes(/[\d.-]/) };
const NEVER_PLAIN: Plain = { first: new Uint8Array(256), later: new Uint8Array(256) };

function plainOf(type: ScalarType): Plain {
  return isText(type) ? PLAIN_TEXT : type === 'trueFalse' || type === 'datetime' ? NEVER_PLAIN : PLAIN_FIGURES;
}

/**
 * Gives what `writeCsv` would, from the text format of `COPY`. Most values need no escape, and are copied
 * without ever becoming strings. The others go through its own writers.
 */
export async function* copyToCsv(
  attributes: readonly ExportAttribute[],
  chunks: AsyncIterable<Buffer>,
  timeZone: string,
): AsyncGenerator<Buffer> {
  const writers = attributes.map(({ type }) => csvWriter(type, TimeZone.named(timeZone)));
  const plains = attributes.map(({ type }) => plainOf(type));
  // Held back until the first rows, so that a query that fails at once has written nothing.
  let header: Buffer | null = Buffer.from(csvHeader(attributes));
  let begun: Buffer[] = [];
  for await (const chunk of chunks) {
    const end = chunk.lastIndexOf(LINE_FEED) + 1;
    begun.push(end > 0 ? chunk.subarray(0, end) : chunk);
    if (end === 0) continue;
    if (header) yield header;
    header = null;
    yield transcribe(Buffer.concat(begun), plains, writers);
    begun = [chunk.subarray(end)];
  }
  if (header) yield header;
}

function transcribe(lines: Buffer, plains: readonly Plain[], writers: readonly ValueWriter[]): Buffer {
  // A line feed alone becomes four bytes, and nothing plain grows more.
  const roomFor = (from: number): number => 4 * (lines.length - from);
  let out = Buffer.allocUnsafe(roomFor(0) + lines.length);
  let [at, written, lineStart, column] = [0, 0, 0, 0];
  while (at < lines.length) {
    const { first, later } = plains[column] as Plain;
    const start = at;
    const cellStart = written;
    let byte = lines[at] as number;
    let previous = 0;
    let kinds = 0;
    for (let kind = first[byte] as number; kind !== 0; kind = later[byte] as number) {
      kinds |= byte === SPACE && previous === SPACE ? QUOTED : kind;
      out[written++] = previous = byte;
      byte = lines[++at] as number;
    }
    if (at === start && byte === BACKSLASH && lines[at + 1] === CAPITAL_N) {
      byte = lines[(at += 2)] as number;
    } else if ((byte !== TAB && byte !== LINE_FEED) || previous === SPACE || previous > LAST_ASCII) {
      while (byte !== TAB && byte !== LINE_FEED) byte = lines[++at] as number;
      const text = (writers[column] as ValueWriter)(cellOf(lines.toString('utf8', start, at)) ?? '');
      const needed = cellStart + 3 * text.length + roomFor(at);
      if (needed > out.length) out = Buffer.concat([out.subarray(0, cellStart)], 2 * needed);
      written = cellStart + out.write(text, cellStart);
    } else if (kinds & QUOTED) {
      for (let to = written; to > cellStart; to--) out[to] = out[to - 1] as number;
      out[cellStart] = out[written + 1] = QUOTE;
      written += 2;
    }
    at++;
    if (byte === TAB) {
      out[written++] = COMMA;
      column++;
      continue;
    }
    // A row with nothing in it would be no record at all.
    if (written - lineStart === column) {
      out.fill(QUOTE, lineStart, lineStart + 2).fill(COMMA, lineStart + 2, written + 2);
      written += 2;
    }
    out[written++] = RETURN;
    out[written++] = LINE_FEED;
    lineStart = written;
    column = 0;
  }
  return out.subarray(0, written);
}
