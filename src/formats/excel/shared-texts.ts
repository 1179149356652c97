import { UserError } from '../../platform/user-error.js';
import { formatCount } from '../../platform/wording.js';
import { MAX_CELL_LENGTH, MAX_SHARED_TEXT_BYTES } from '../limits.js';
import { type Part, readPart, unescapeText } from './xml-part.js';

/** Texts that recur come early in the list, and are kept ready. */
const READY_TEXTS = 20_000;
const READY_LENGTH = 200;

/** The texts that a workbook's cells refer to by number, packed as bytes: as strings they take several times the room. */
export class SharedTexts {
  private bytes = Buffer.alloc(0);
  private ends = new Uint32Array(1024);
  private count = 0;
  private readonly ready = new Array<string | undefined>(READY_TEXTS);

  async read(part: Part): Promise<void> {
    // The system gives pages only as they are written, so the room that markup took in the part costs nothing.
    this.bytes = Buffer.allocUnsafeSlow(Math.min(part.zip.sizeOf(part.name), MAX_SHARED_TEXT_BYTES));
    let text = '';
    let isText = false;
    let isPhonetic = false;
    await readPart(part, {
      open: (name) => {
        if (name === 'rPh') isPhonetic = true;
        isText = name === 't' && !isPhonetic;
      },
      text: (more) => {
        if (isText) text += more;
        if (text.length > MAX_CELL_LENGTH) throw tooLong(part.fileName);
      },
      close: (name) => {
        isText = false;
        if (name === 'rPh') isPhonetic = false;
        if (name !== 'si') return;
        this.add(unescapeText(text), part.fileName);
        text = '';
      },
    });
  }

  at(index: number): string | undefined {
    if (!(index >= 0 && index < this.count)) return undefined;
    const ready = index < READY_TEXTS ? this.ready[index] : undefined;
    if (ready !== undefined) return ready;
    const text = this.bytes.toString('utf8', this.ends[index], this.ends[index + 1]);
    if (index < READY_TEXTS && text.length <= READY_LENGTH) this.ready[index] = text;
    return text;
  }

  private add(text: string, fileName: string): void {
    const start = this.ends[this.count] ?? 0;
    if (start + Buffer.byteLength(text) + this.count * this.ends.BYTES_PER_ELEMENT > this.bytes.length) {
      const limit = `${MAX_SHARED_TEXT_BYTES / 1024 ** 2} MB`;
      throw new UserError(`${fileName} has more than the limit of ${limit} of different texts. Save it as CSV.`);
    }
    if (++this.count === this.ends.length) {
      const ends = new Uint32Array(2 * this.count);
      ends.set(this.ends);
      this.ends = ends;
    }
    this.ends[this.count] = start + this.bytes.write(text, start);
  }
}

function tooLong(fileName: string): UserError {
  return new UserError(`${fileName} has a cell longer than the limit of ${formatCount(MAX_CELL_LENGTH)} characters.`);
}
