const TAB = 0x09;
const LINE_FEED = 0x0a;
const BACKSLASH = 0x5c;
const INITIAL_BYTES = 128 * 1024;
/** An escape takes two bytes, and UTF-8 up to three for each UTF-16 unit. */
const MAX_BYTES_PER_UNIT = 3;
const MAX_LINE_DIGITS = 16;

const ESCAPES: Record<string, string> = { '\\': '\\\\', '\t': '\\t', '\n': '\\n', '\r': '\\r' };

/** Collects rows in the text format of `COPY`. It writes bytes, since joining millions of short strings is slower. */
export class CopyBuffer {
  private bytes = Buffer.allocUnsafe(INITIAL_BYTES);
  private end = 0;

  startRow(line: number): void {
    this.reserve(MAX_LINE_DIGITS);
    const start = this.end++;
    for (let power = 10; power <= line; power *= 10) this.end++;
    for (let at = this.end - 1, rest = line; at >= start; at--, rest = Math.floor(rest / 10)) {
      this.bytes[at] = 0x30 + (rest % 10);
    }
  }

  addNull(): void {
    this.reserve(3);
    this.bytes[this.end++] = TAB;
    this.bytes[this.end++] = BACKSLASH;
    this.bytes[this.end++] = 0x4e;
  }

  add(value: string): void {
    const { length } = value;
    this.reserve(1 + length * MAX_BYTES_PER_UNIT);
    const { bytes } = this;
    let { end } = this;
    bytes[end++] = TAB;
    for (let at = 0; at < length; at++) {
      const code = value.charCodeAt(at);
      if (code < 0x20 || code > 0x7e || code === BACKSLASH) {
        end += bytes.write(
          value.slice(at).replace(/[\\\t\n\r]/g, (special) => ESCAPES[special] ?? special),
          end,
        );
        break;
      }
      bytes[end++] = code;
    }
    this.end = end;
  }

  endRow(): void {
    this.reserve(1);
    this.bytes[this.end++] = LINE_FEED;
  }

  /** The rows since the last call. */
  take(): Buffer {
    const rows = Buffer.from(this.bytes.subarray(0, this.end));
    this.end = 0;
    return rows;
  }

  private reserve(count: number): void {
    if (this.end + count > this.bytes.length) this.bytes = Buffer.concat([this.bytes], 2 * (this.end + count));
  }
}
