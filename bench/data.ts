import { createWriteStream } from 'node:fs';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';

const PRODUCTS = 200;
const BATCH = 10_000;

/** Spreads row numbers evenly and repeatably over `0..range`, differently for each `salt`. */
export function spread(row: number, salt: number, range: number): number {
  const mixed = Math.imul(row ^ (row >>> 15) ^ Math.imul(salt, 0x9e3779b1), 0x85ebca6b);
  return ((mixed ^ (mixed >>> 13)) >>> 0) % range;
}

export function invoice(row: number): string {
  return `N${String((row * 48_271) % 999_999_937).padStart(9, '0')}`;
}

export function day(row: number, salt: number): string {
  return new Date(Date.UTC(2025, 0, 1 + spread(row, salt, 730))).toISOString().slice(0, 10);
}

function money(cents: number): string {
  return (cents / 100).toFixed(2);
}

function* lines(header: string, rows: number, line: (row: number) => string): Generator<string> {
  yield `${header}\n`;
  for (let first = 1; first <= rows; first += BATCH) {
    yield Array.from({ length: Math.min(BATCH, rows - first + 1) }, (_, offset) => `${line(first + offset)}\n`).join(
      '',
    );
  }
}

export interface InputFile {
  readonly name: string;
  /** Each attribute's type. */
  readonly columns: Readonly<Record<string, keyof typeof SQL_TYPES>>;
  /** Its lines, as a share of the benchmark's rows or as a number. */
  readonly share?: number;
  readonly rows?: number;
  readonly line: (row: number) => string;
}

const SQL_TYPES = { string: 'text', date: 'date', integer: 'bigint', decimal: 'numeric' };

/** Sales' attributes, for the suites that declare a table like it. */
export const SALES_TYPES = {
  Invoice: 'string',
  Account: 'string',
  Code: 'string',
  Day: 'date',
  Qty: 'integer',
  Price: 'decimal',
  Note: 'string',
} as const;

export function sale(row: number, account = `K${spread(row, 1, 40_000)}`): string {
  return (
    `${invoice(row)},${account},P${spread(row, 2, PRODUCTS)},${day(row, 3)},${1 + spread(row, 4, 30)},` +
    `${money(spread(row, 5, 90_000))},"order ${spread(row, 6, 500_000)}, part ${row}"`
  );
}

/** Sales, receipts for most of them, and a short list of products to look up. */
export const STANDARD_FILES: readonly [InputFile, InputFile, InputFile] = [
  { name: 'Sales', columns: SALES_TYPES, line: (row) => sale(row) },
  {
    name: 'Receipts',
    share: 0.95,
    columns: { Invoice: 'string', Paid: 'decimal', Day: 'date' },
    line: (row) => `${invoice(row)},${money(spread(row, 7, 900_000))},${day(row, 8)}`,
  },
  {
    name: 'Products',
    rows: PRODUCTS,
    columns: { Code: 'string', Label: 'string', Tax: 'decimal' },
    line: (row) => `P${row - 1},Product ${row},${money((row % 3) * 10)}`,
  },
];

export async function writeInputs(
  folder: string,
  rows: number,
  files: readonly InputFile[] = STANDARD_FILES,
): Promise<void> {
  for (const { name, columns, line, share = 1, rows: count = Math.round(rows * share) } of files)
    await pipeline(lines(Object.keys(columns).join(), count, line), createWriteStream(join(folder, `${name}.csv`)));
}

export function plainColumns({ columns }: InputFile): string {
  return Object.entries(columns)
    .map(([name, type]) => `${name.toLowerCase()} ${SQL_TYPES[type]}`)
    .join(', ');
}

/** The file's table, as a model file has it. */
export function declared({ name, columns }: InputFile): object {
  return { name, attributes: Object.entries(columns).map(([column, type]) => ({ name: column, type })) };
}

export const PLAIN_COLUMNS = {
  Sales: plainColumns(STANDARD_FILES[0]),
  Receipts: plainColumns(STANDARD_FILES[1]),
  Products: plainColumns(STANDARD_FILES[2]),
};

export type Computed = [name: string, type: string, expression: string, decimalPlaces?: number];

export function attributes(...rows: Computed[]): object[] {
  return rows.map(([name, type, expression, decimalPlaces]) => ({ name, type, expression, decimalPlaces }));
}
