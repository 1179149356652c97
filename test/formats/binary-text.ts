import { storageType, type ValueType } from '../../src/platform/value-type.js';

const EPOCH = Date.UTC(2000, 0, 1);

function numeric(cell: Buffer) {
  const [count, weight, sign, places] = [0, 2, 4, 6].map((at) => cell.readInt16BE(at));
  const digits = Array.from({ length: count }, (_, at) => `${cell.readInt16BE(8 + 2 * at)}`.padStart(4, '0')).join('');
  const [whole, fraction] = [digits.slice(0, 4 * weight + 4), digits.slice(4 * weight + 4).slice(0, places)];
  return `${sign ? '-' : ''}${whole.replace(/^0+(?=.)/, '')}${fraction && `.${fraction}`}`;
}

function moment(cell: Buffer) {
  const micros = ((cell.readBigInt64BE() % 1_000_000n) + 1_000_000n) % 1_000_000n;
  const time = new Date(EPOCH + Number((cell.readBigInt64BE() - micros) / 1000n)).toISOString();
  return `${time.slice(0, 10)} ${time.slice(11, 19)}${`.${`${micros}`.padStart(6, '0')}`.replace(/\.?0*$/, '')}+00`;
}

const READERS: Record<string, (cell: Buffer) => string> = {
  text: (cell) => cell.toString(),
  bigint: (cell) => `${cell.readBigInt64BE()}`,
  numeric,
  'double precision': (cell) => `${cell.readDoubleBE()}`,
  date: (cell) => new Date(EPOCH + cell.readInt32BE() * 86_400_000).toISOString().slice(0, 10),
  timestamptz: moment,
  boolean: (cell) => `${cell[0] === 1}`,
};

/** A load's rows as text, each led by its line. Times are in UTC. */
export function textOf(rows: Buffer, columns: readonly ValueType[]) {
  const readers = [READERS.bigint, ...columns.map((column) => READERS[storageType(column).text])];
  const records: (string | null)[][] = [];
  for (let at = 0; at < rows.length;) {
    const cells = readers.slice(0, rows.readInt16BE(at));
    at += 2;
    records.push(
      cells.map((read) => {
        const length = rows.readInt32BE(at);
        at += 4;
        return length < 0 ? null : read(rows.subarray(at, (at += length)));
      }),
    );
  }
  return records;
}
