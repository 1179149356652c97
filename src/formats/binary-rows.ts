import type { ValueType } from '../platform/value-type.js';
import { type Encoder, encoderOf, MOST_GROWTH, putBigint } from './binary-values.js';
import type { PlainLines } from './table-source.js';

const HEADER = Buffer.from('PGCOPY\n\xff\r\n\0\0\0\0\0\0\0\0\0', 'latin1');
const TRAILER = Buffer.from([0xff, 0xff]);
const NULL = -1;
const LINE_FEED = 0x0a;
const RETURN = 0x0d;
const QUOTE = 0x22;
/** The count of a row's cells, and its line with the length of that. */
const LEAD_BYTES = 14;
const CELL_BYTES = 4 + MOST_GROWTH;
/** UTF-8 takes up to three bytes for each UTF-16 unit. */
const MAX_BYTES_PER_UNIT = 3;
/** Up to this length, copying ASCII here is quicker than a call of `Buffer.write`. */
const SHORT_TEXT = 24;
/** Multiplies a byte into each of a word's four. */
const EACH_BYTE = 0x01010101;

/** Puts what `COPY` expects before and after rows in its binary format. */
export async function* binaryCopy(rows: AsyncIterable<Buffer> | Iterable<Buffer>): AsyncIterable<Buffer> {
  yield HEADER;
  yield* rows;
  yield TRAILER;
}

/** The same whole rows, each with one more `integer`. */
export function withLastCell(rows: Buffer, cell: number): Buffer {
  const output = Buffer.allocUnsafe(2 * rows.length + 8);
  let size = 0;
  for (let start = 0, end = 0; start < rows.length; start = end) {
    const cells = rows.readInt16BE(start);
    end += 2;
    for (let count = 0; count < cells; count++) end += 4 + Math.max(rows.readInt32BE(end), 0);
    size = output.writeInt16BE(cells + 1, size);
    size += rows.copy(output, size, start + 2, end);
    size = output.writeInt32BE(cell, output.writeInt32BE(4, size));
  }
  return output.subarray(0, size);
}

/** Bytes that can also be read and written as numbers. */
class Space {
  bytes = Buffer.alloc(0);
  view = new DataView(this.bytes.buffer);

  /** Keeps the first `kept` bytes. */
  reserve(size: number, kept = 0): void {
    if (size <= this.bytes.length) return;
    const larger = Buffer.allocUnsafeSlow(2 * size);
    this.bytes.copy(larger, 0, 0, kept);
    this.bytes = larger;
    this.view = new DataView(larger.buffer);
  }

  /** Writes text at a place that has room for it, and gives its number of bytes. */
  write(text: string, at: number): number {
    const { bytes } = this;
    if (text.length > SHORT_TEXT) return bytes.write(text, at);
    for (let unit = 0; unit < text.length; unit++) {
      const code = text.charCodeAt(unit);
      if (code > 0x7f) return bytes.write(text, at);
      bytes[at + unit] = code;
    }
    return text.length;
  }
}

/**
 * Collects rows in the binary format of `COPY`, which PostgreSQL loads in two thirds of the time that it takes to parse
 * text. A row is its line, as a `bigint`, and a value for each column.
 */
export class BinaryRows {
  size = 0;
  private rowStart = 0;
  private column = 0;
  private readonly encoders: readonly (Encoder | undefined)[];
  private readonly output = new Space();
  private readonly input = new Space();

  constructor(columns: readonly ValueType[]) {
    this.encoders = columns.map(encoderOf);
  }

  startRow(line: number): void {
    this.output.reserve(this.size + LEAD_BYTES, this.size);
    this.rowStart = this.size;
    this.size = this.lead(line, this.size);
    this.column = 0;
  }

  /** Takes the next column's value, as its conversion gave it. */
  add(value: string | null): void {
    const { input, output, size } = this;
    const encode = this.encoders[this.column++];
    output.reserve(size + CELL_BYTES + (value?.length ?? 0) * MAX_BYTES_PER_UNIT, size);
    let length = NULL;
    if (value !== null && encode) {
      input.reserve(value.length);
      length = encode(input.bytes, 0, input.write(value, 0), output.view, size + 4);
    } else if (value !== null) length = output.write(value, size + 4);
    output.view.setInt32(size, length);
    this.size += 4 + Math.max(length, 0);
  }

  dropRow(): void {
    this.size = this.rowStart;
  }

  /** `firstLine` is the number to give the first. */
  addPlain({ text, separator, count }: PlainLines, firstLine: number): void {
    const { encoders, input, output } = this;
    input.reserve(text.length * MAX_BYTES_PER_UNIT + 4);
    const length = input.bytes.write(text);
    output.reserve(this.size + length + count * (LEAD_BYTES + CELL_BYTES * encoders.length), this.size);
    const { bytes, view: source } = input;
    const { view } = output;
    const between = separator.charCodeAt(0);
    let { size } = this;
    for (let line = firstLine, at = 0; at < length; line++) {
      size = this.lead(line, size);
      for (let column = 0; column < encoders.length; column++) {
        const quotes = bytes[at] === QUOTE ? 1 : 0;
        const start = at + quotes;
        const end = copyCell(source, start, quotes ? QUOTE : between, view, size + 4);
        const encode = encoders[column];
        const written = end === start ? 0 : encode ? encode(bytes, start, end, view, size + 4) : end - start;
        view.setInt32(size, written || NULL);
        size += 4 + written;
        at = end + quotes + 1;
      }
      if (bytes[at - 1] !== LINE_FEED) at++;
    }
    this.size = size;
  }

  /** The rows since the last call. */
  take(): Buffer {
    const rows = Buffer.from(this.output.bytes.subarray(0, this.size));
    this.size = 0;
    return rows;
  }

  private lead(line: number, at: number): number {
    const { view } = this.output;
    view.setInt16(at, this.encoders.length + 1);
    view.setInt32(at + 2, putBigint(line, view, at + 6));
    return at + LEAD_BYTES;
  }
}

/**
 * Copies up to the next `stop` or line end, and gives the place of that. It takes four bytes at a time, so it may read
 * and write three too many. Subtracting from a byte sets its top bit, where that was clear, only if the byte is less.
 */
function copyCell(source: DataView, start: number, stop: number, output: DataView, to: number): number {
  const stops = Math.imul(stop, EACH_BYTE);
  for (let at = start; ; at += 4) {
    const word = source.getInt32(at, true);
    output.setInt32(to + at - start, word, true);
    const unlike = word ^ stops;
    const found = (((unlike - EACH_BYTE) & ~unlike) | ((word - (RETURN + 1) * EACH_BYTE) & ~word)) & 0x80808080;
    if (found !== 0) return at + ((31 - Math.clz32(found & -found)) >> 3);
  }
}
