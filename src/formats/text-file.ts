import { isAscii } from 'node:buffer';
import { open, stat } from 'node:fs/promises';
import chardet from 'chardet';
import iconv from 'iconv-lite';
import { UserError } from '../platform/user-error.js';
import { quoted } from '../platform/wording.js';
import { AmbiguousFileError } from './ambiguous-file-error.js';
import { codePageReadings, namedEncoding } from './code-page.js';
import { place } from './file-problems.js';
import { startOf } from './signatures.js';
import type { ReadRequest } from './table-reader.js';

/** Larger chunks are slower: their rows outlive the garbage collector's young generation. */
const CHUNK_BYTES = 64 * 1024;
const READ_BYTES = 4 * CHUNK_BYTES;
const START_BYTES = 8 * 1024;
const SCAN_BYTES = 1024 * 1024;
const SAMPLE_BYTES = 32 * 1024;
const CONTEXT_BYTES = 128;
/** chardet is sure of UTF-8 only from four multi-byte characters on, and takes one "é" among English for Latin-1. */
const SAMPLE_COPIES = 4;
const XML_ENCODING = /^<\?xml[^>]*encoding=["']([\w-]+)/;
const NON_ASCII = /[\x80-\xff]/;

export interface TextChunk {
  readonly text: string;
  readonly isLast: boolean;
  readonly fractionRead: number;
}

export interface TextFile {
  readonly encoding: string;
  /** Enough of the text to tell its format. */
  readonly start: string;
  /** The text, from the start on each call. */
  chunks(): AsyncIterable<TextChunk>;
}

export async function openText(request: ReadRequest): Promise<TextFile> {
  const size = request.content?.length ?? (await stat(request.path)).size;
  const sample = await encodingSample(request);
  const startBytes = await startOf(request, START_BYTES);
  const encoding = request.options.encoding ?? likelyEncoding(sample, startBytes, request);
  if (!iconv.encodingExists(encoding)) {
    throw new UserError(
      `${quoted(encoding)} is not an encoding that Millrace reads. UTF-8, UTF-16 and windows-1252 are.`,
    );
  }

  async function* chunks(): AsyncIterable<TextChunk> {
    const decoder = iconv.getDecoder(encoding, { fatal: true });
    const decode = async (bytes?: Buffer): Promise<string> => {
      try {
        return (bytes ? decoder.write(bytes) : decoder.end()) ?? '';
      } catch {
        throw await undecodable(request, encoding, sample);
      }
    };
    let read = 0;
    for await (const block of bytesOf(request, READ_BYTES)) {
      for (let at = 0; at < block.length; at += CHUNK_BYTES) {
        request.signal?.throwIfAborted();
        const bytes = block.subarray(at, at + CHUNK_BYTES);
        read += bytes.length;
        yield { text: await decode(bytes), isLast: false, fractionRead: Math.min(1, read / size) };
      }
    }
    yield { text: await decode(), isLast: true, fractionRead: 1 };
  }
  return { encoding, start: iconv.decode(startBytes, encoding), chunks };
}

/** Unicode proves itself. A code page is a guess, so XML's declaration or the choice for earlier files comes before it. */
function likelyEncoding(sample: Buffer, start: Buffer, { kept, fileName }: ReadRequest): string {
  const detected = chardet.detect(sample) ?? 'UTF-8';
  if (detected.startsWith('UTF')) return detected;
  const stated = XML_ENCODING.exec(start.toString('latin1'))?.[1] ?? kept?.encoding;
  if (stated && !/^utf-?(?:16|32)/i.test(stated)) return stated;
  if (isAscii(sample)) return detected === 'ASCII' ? 'UTF-8' : detected;
  if (sample.includes(0)) return detected;
  const codePage = namedEncoding(sample);
  if (codePage) return codePage;
  const message = `${fileName} is not in UTF-8, and has too little text to tell its encoding.`;
  throw new AmbiguousFileError(message, 'encoding', codePageReadings(sample));
}

/**
 * Reads a block ahead. With `reuses`, a block is good only until the next is asked for: reading into new memory takes
 * three times as long.
 */
async function* bytesOf({ path, content, signal }: ReadRequest, size: number, reuses = false): AsyncIterable<Buffer> {
  signal?.throwIfAborted();
  if (content && content.length > 0 && content.length <= size) {
    yield content;
    return;
  }
  const file = await open(path);
  const blocks = reuses ? [Buffer.allocUnsafe(size), Buffer.allocUnsafe(size)] : [];
  try {
    for (let count = 1, next = file.read(blocks[0] ?? Buffer.allocUnsafe(size)); ; count++) {
      const { bytesRead, buffer } = await next;
      if (bytesRead === 0) return;
      signal?.throwIfAborted();
      next = file.read(blocks[count % 2] ?? Buffer.allocUnsafe(size));
      // Its failure counts only if the block is asked for.
      next.catch(() => undefined);
      yield buffer.subarray(0, bytesRead);
    }
  } finally {
    await file.close();
  }
}

/** The file's start, then its first lines that hold bytes beyond ASCII: only they tell encodings apart. */
async function encodingSample(request: ReadRequest): Promise<Buffer> {
  let start: string | undefined;
  let lines = '';
  for await (const bytes of bytesOf(request, SCAN_BYTES, true)) {
    start ??= bytes.toString('latin1', 0, CONTEXT_BYTES).split(NON_ASCII)[0];
    if (isAscii(bytes)) continue;
    for (const line of bytes.toString('latin1').match(/[^\r\n]*[\r\n]?/g) ?? []) {
      const first = line.search(NON_ASCII);
      if (first >= 0 && lines.length < SAMPLE_BYTES) lines += line.slice(Math.max(0, first - CONTEXT_BYTES));
    }
    if (lines.length >= SAMPLE_BYTES) break;
  }
  return Buffer.from((start ?? '') + lines.repeat(SAMPLE_COPIES).slice(0, SAMPLE_BYTES), 'latin1');
}

/** The decoder does not tell where it failed, so the file is read again for the first replaced character. */
async function undecodable(request: ReadRequest, encoding: string, sample: Buffer): Promise<UserError> {
  const decoder = iconv.getDecoder(encoding);
  let line = 1;
  for await (const bytes of bytesOf(request, SCAN_BYTES)) {
    const [before = '', after] = decoder.write(bytes).split('\ufffd', 2);
    line += before.split(before.includes('\n') ? '\n' : '\r').length - 1;
    if (after !== undefined) break;
  }
  const readings = codePageReadings(sample).filter(({ value }) => value !== encoding);
  const message = `${place(request.fileName, line)}: there are bytes that are not text in the encoding ${encoding}.`;
  return readings.length > 0 ? new AmbiguousFileError(message, 'encoding', readings) : new UserError(message);
}
