import type { Text } from './session.js';

const LINE_FEED = 0x0a;

const ESCAPED: Record<string, string> = { b: '\b', f: '\f', n: '\n', r: '\r', t: '\t', v: '\v' };

/** The same bytes, in chunks that end where a row does. */
export async function* wholeRows(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  const begun: Buffer[] = [];
  for await (const chunk of chunks) {
    const end = chunk.lastIndexOf(LINE_FEED) + 1;
    if (end > 0) yield Buffer.concat([...begun.splice(0), chunk.subarray(0, end)]);
    begun.push(chunk.subarray(end));
  }
}

/** The rows of `COPY`'s text format, a chunk's worth at a time. */
export async function* copiedRows(chunks: AsyncIterable<Buffer>): AsyncGenerator<Text[][]> {
  for await (const chunk of wholeRows(chunks)) {
    const lines = chunk.toString('utf8', 0, chunk.length - 1).split('\n');
    yield lines.map((line) => (line.includes('\\') ? line.split('\t').map(cellOf) : line.split('\t')));
  }
}

export function cellOf(text: string): Text {
  return text === '\\N' ? null : text.replace(/\\(.)/g, (_escape, letter: string) => ESCAPED[letter] ?? letter);
}
