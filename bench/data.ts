import { createWriteStream } from 'node:fs';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';

const PRODUCTS = 200;
const BATCH = 10_000;

/** Spreads row numbers evenly and repeatably over `0..range`, differently for each `salt`. */
function spread(row: number, salt: number, range: number): number {
  const mixed = Math.imul(row ^ (row >>> 15) ^ Math.imul(salt, 0x9e3779b1), 0x85ebca6b);
  return ((mixed ^ (mixed >>> 13)) >>> 0) % range;
}

function invoice(row: number): string {
  return `N${String((row * 48_271) % 999_999_937).padStart(9, '0')}`;
}

function day(row: number, salt: number): string {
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

/** Sales.csv with `rows` lines, Receipts.csv for most of them, and a short Products.csv to look up. */
export async function writeInputs(folder: string, rows: number): Promise<void> {
  const sale = (row: number): string =>
    `${invoice(row)},K${spread(row, 1, 40_000)},P${spread(row, 2, PRODUCTS)},${day(row, 3)},${1 + spread(row, 4, 30)},` +
    `${money(spread(row, 5, 90_000))},"order ${spread(row, 6, 500_000)}, part ${row}"`;
  const files = {
    Sales: lines('Invoice,Account,Code,Day,Qty,Price,Note', rows, sale),
    Receipts: lines(
      'Invoice,Paid,Day',
      Math.round(rows * 0.95),
      (row) => `${invoice(row)},${money(spread(row, 7, 900_000))},${day(row, 8)}`,
    ),
    Products: lines('Code,Label,Tax', PRODUCTS, (row) => `P${row - 1},Product ${row},${money((row % 3) * 10)}`),
  };
  for (const [name, content] of Object.entries(files))
    await pipeline(content, createWriteStream(join(folder, `${name}.csv`)));
}

export const PLAIN_COLUMNS = {
  Sales: 'invoice text, account text, code text, day date, qty bigint, price numeric, note text',
  Receipts: 'invoice text, paid numeric, day date',
  Products: 'code text, label text, tax numeric',
};

export type Computed = [name: string, type: string, expression: string, decimalPlaces?: number];

export function attributes(...rows: Computed[]): object[] {
  return rows.map(([name, type, expression, decimalPlaces]) => ({ name, type, expression, decimalPlaces }));
}

/** Sales' attributes, for the suites that declare a table like it. */
export const SALES_TYPES = {
  Invoice: 'string',
  Account: 'string',
  Code: 'string',
  Day: 'date',
  Qty: 'integer',
  Price: 'decimal',
  Note: 'string',
};
