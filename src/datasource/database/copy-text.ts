import type { Text } from './session.js';

const LINE_FEED = 0x0a;

const ESCAPED: Record<string, string> = { b: '\b', f: '\f', n: '\n', r: '\r', t: '\t', v: '\v' };

/** The rows of `COPY`'s text format, a chunk's worth at a time. */
export async function* copiedRows(chunks: AsyncIterable<Buffer>): AsyncGenerator<Text[][]> {
  let begun: Buffer[] = [];
  for await (const chunk of chunks) {
    const end = chunk.lastIndexOf(LINE_FEED);
    if (end < 0) {
      begun.push(chunk);
      continue;
    }
    const lines = Buffer.concat([...begun, chunk.subarray(0, end)]).toString();
    begun = [chunk.subarray(end + 1)];
    yield lines.split('\n').map((line) => (line.includes('\\') ? line.split('\t').map(cellOf) : line.split('\t')));
  }
}

export function cellOf(text: string): Text {
  return text === '\\N' ? null : text.replace(/\\(.)/g, (_escape, letter: string) => ESCAPED[letter] ?? letter);
}
