import assert from 'node:assert/strict';
import { createWriteStream } from 'node:fs';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { formatCount } from '../src/platform/wording.js';
import { PLAIN_COLUMNS } from './data.js';
import type { Harness } from './harness.js';
import { report, type Result } from './timing.js';
import { insertWorkbook, salesIn, writeWorkbook, type Sale } from './workbooks.js';

/** ExcelJS runs out of Node's default heap on a few hundred thousand rows. */
const WHOLE_WORKBOOK_ROWS = 200_000;
const SHEET_ROWS = 1_048_575;

/** Reading and writing the formats other than CSV, with the most memory that Node took. */
export async function files(harness: Harness): Promise<void> {
  const { millrace, rows } = harness;
  const path = (name: string): string => join(millrace.folder, name);
  const time = async (work: string, args: () => string[], more: Partial<Result> = {}): Promise<void> => {
    const milliseconds = await harness.command(args);
    const note = [more.note ?? [], `${Math.round(await millrace.peakMegabytes())} MB in Node`].flat().join('; ');
    report({ work, through: 'command line', milliseconds, ...more, note });
  };
  let loads = 0;
  const load = async (work: string, file: string, records: number, more?: Partial<Result>): Promise<void> => {
    await time(work, () => ['import', file, '--table', `File ${++loads}`], more);
    assert.equal(await millrace.value('select records from millrace.recordset order by id desc limit 1'), `${records}`);
  };

  await time('Export to JSON', () => ['export', 'Sales', '--output', 'Sales.json']);
  await pipeline(jsonLines(salesIn(path('Sales.json'), rows)), createWriteStream(path('Sales.jsonl')));
  await load('Load JSON Lines', 'Sales.jsonl', rows);

  const some = Math.min(rows, WHOLE_WORKBOOK_ROWS);
  await writeWorkbook(path('Some.xlsx'), salesIn(path('Sales.json'), some));
  const baseline = await harness.measure(
    () => insertWorkbook(millrace.pool, path('Some.xlsx'), 'baseline'),
    () => millrace.pool.query(`drop table if exists baseline; create table baseline (${PLAIN_COLUMNS.Sales})`),
  );
  assert.equal(await millrace.value('select count(*) from baseline'), `${some}`);
  const against = { baseline, target: { ratio: 0.5 }, note: 'Against ExcelJS and batches of inserts' };
  await load(`Load ${formatCount(some)} from Excel`, 'Some.xlsx', some, against);

  if (rows > SHEET_ROWS) return;
  await time('Export to Excel', () => ['export', 'Sales', '--output', 'Sales.xlsx']);
  await load('Load that workbook', 'Sales.xlsx', rows);
}

async function* jsonLines(sales: AsyncIterable<Sale>): AsyncIterable<string> {
  for await (const { Invoice, Account, Code, Day, Qty, Price, Note } of sales)
    yield `${JSON.stringify({ Invoice, Account, Code, Day, Qty: Number(Qty), Price: Number(Price), Note })}\n`;
}
