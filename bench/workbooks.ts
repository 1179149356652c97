import { createReadStream } from 'node:fs';
import { createInterface } from 'node:readline';
import ExcelJS from 'exceljs';
import type { Pool } from 'pg';

const BATCH_ROWS = 1000;

/** A line of Sales.csv's JSON export. */
export type Sale = Record<'Invoice' | 'Account' | 'Code' | 'Day' | 'Qty' | 'Price' | 'Note', string>;

export async function* salesIn(jsonPath: string, most: number): AsyncIterable<Sale> {
  let count = 0;
  for await (const line of createInterface(createReadStream(jsonPath))) {
    if (!line.startsWith('{')) continue;
    if (count++ === most) return;
    yield JSON.parse(line.replace(/,$/, '')) as Sale;
  }
}

/** With shared strings and real dates, as Excel saves it. */
export async function writeWorkbook(filename: string, sales: AsyncIterable<Sale>): Promise<void> {
  const book = new ExcelJS.stream.xlsx.WorkbookWriter({ filename, useSharedStrings: true, useStyles: true });
  const sheet = book.addWorksheet('Sales');
  sheet.addRow(['Invoice', 'Account', 'Code', 'Day', 'Qty', 'Price', 'Note']).commit();
  for await (const { Invoice, Account, Code, Day, Qty, Price, Note } of sales)
    sheet.addRow([Invoice, Account, Code, new Date(Day), Number(Qty), Number(Price), Note]).commit();
  await book.commit();
}

/** What a script would do: load the workbook whole with ExcelJS, and insert its rows in batches. */
export async function insertWorkbook(pool: Pool, path: string, table: string): Promise<void> {
  const book = await new ExcelJS.Workbook().xlsx.readFile(path);
  const rows = (book.worksheets[0]?.getSheetValues().slice(2) ?? []) as unknown[][];
  for (let first = 0; first < rows.length; first += BATCH_ROWS) {
    const batch = rows.slice(first, first + BATCH_ROWS).map((row) => row.slice(1));
    let parameter = 0;
    const tuples = batch.map((row) => `(${row.map(() => `$${++parameter}`).join()})`);
    const values = batch.flat().map((value) => (value instanceof Date ? value.toISOString() : value));
    await pool.query(`insert into ${table} values ${tuples.join()}`, values);
  }
}
