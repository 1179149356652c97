import ExcelJS from 'exceljs';
import { expect, it } from 'vitest';
import { fixedParts, SHEET_PART } from '../../src/formats/export/workbook-parts.js';
import { exported, workbook, zip } from './files.js';
import { declared, read, refusal } from './read.js';

const sheetOf = (rows: unknown[][], more?: (sheet: ExcelJS.Worksheet) => unknown) =>
  workbook((book) => {
    const sheet = book.addWorksheet('Data');
    sheet.addRows(rows);
    more?.(sheet);
  });

it.each([false, true])('reads real dates, with the 1904 system %s', async (date1904) => {
  const file = await workbook((book) => {
    book.properties.date1904 = date1904;
    const sheet = book.addWorksheet('Data');
    sheet.addRows([
      ['Day', 'At', 'Clock'],
      [new Date('2026-03-04'), new Date('2026-07-01T17:05:09Z'), 0.75],
    ]);
    sheet.getCell('B2').numFmt = '[$-407]dd\\.mm\\.yyyy hh:mm';
    sheet.getCell('C2').numFmt = 'h:mm';
  });
  expect(await read(file, { systemTimeZone: 'Europe/London' })).toMatchObject({
    types: ['date', 'datetime', 'string'],
    rows: [['2026-03-04', '2026-07-01 16:05:09+00', '18:00:00']],
  });
});

it('reads numbers without noise, values of formulas, booleans, rich text and padded codes', async () => {
  const rich = { richText: [{ text: ' a & ' }, { text: '😀 ', font: { bold: true } }] };
  const file = await sheetOf(
    [
      ['Sum', 'Tiny', 'Money', 'Zip', 'Paid', 'Text'],
      [{ formula: '0.1+0.2', result: 0.1 + 0.2 }, 1.5e-7, 5, 171, true, rich],
    ],
    (sheet) => {
      sheet.getCell('C2').numFmt = '#,##0.00 "days"';
      sheet.getCell('D2').numFmt = '00000';
    },
  );
  expect(await read(file)).toMatchObject({
    types: ['decimal', 'decimal', 'decimal', 'string', 'trueFalse', 'string'],
    rows: [['0.3', '0.00000015', '5.00', '00171', 'true', 'a & 😀']],
  });
});

it("never reads a cell's own number by the decimal mark of the text beside it", async () => {
  const file = await sheetOf([['N'], [1.234], ['2,50']]);
  for (const request of [{}, declared({ N: 'decimal' }), { options: { decimal: ',' as const } }])
    expect((await read(file, request)).rows).toEqual([['1.234'], ['2.50']]);
});

it('passes over a merged title, a margin and a row of totals, and keeps the lines', async () => {
  const file = await sheetOf([['People'], ['Name', 'Town'], ['Jo', 'Rye']], (sheet) => sheet.mergeCells('A1:B1'));
  expect(await read(file)).toMatchObject({ names: ['Name', 'Town'], lines: [3] });
  const report = [[], [null, 'Costs'], [], [null, 'Item', 'N'], [null, 'a', 1], [], [null, 'b', 2], [null, 'Total', 3]];
  expect(await read(await sheetOf(report))).toMatchObject({ names: ['Item', 'N'], lines: [5, 7] });
});

it.each([
  [['Details', null, 'Values'], 'A1:B1'],
  [['Details', 'Values', null], 'B1:C1'],
])('never loads the names under the groups %j as a record', async (groups, merged) => {
  const rows = [groups, ['Code', 'Town', 'Amount'], ['a', 'Rye', 1.5], ['b', 'Ely', 2.5]];
  const file = await sheetOf(rows, (sheet) => sheet.mergeCells(merged));
  expect((await refusal(file)).text).toContain('line 2: the row looks like a header, but so does line 1');
  for (const request of [
    { options: { headerRow: 2 } },
    declared({ Code: 'string', Town: 'string', Amount: 'decimal' }),
  ])
    expect(await read(file, request)).toMatchObject({ names: ['Code', 'Town', 'Amount'], lines: [3, 4] });
});

it('names a column whose only value comes late', async () => {
  const rows = [['A', 'B'], ...Array.from({ length: 6000 }, (_, at) => [at, at]), [1, 2, 'late']];
  const result = await read(await sheetOf(rows));
  expect([result.names, result.rows.at(-1)]).toEqual([
    ['A', 'B', 'Column 3'],
    ['1', '2', 'late'],
  ]);
});

it('never takes an error or a missing result for an empty cell', async () => {
  const file = await sheetOf([['N'], [1], [{ formula: '1/0', result: { error: '#DIV/0!' } }]]);
  expect((await refusal(file, declared({ N: 'integer' }))).text).toContain('line 3, column "N": "#DIV/0!"');
  expect((await read(file)).warnings).toEqual([expect.stringContaining('#DIV/0! on line 3')]);
  expect((await refusal(await sheetOf([['N'], [{ formula: '1+1' }]]))).text).toContain('formula in A2 has no value');
});

it('takes the named sheet, or the one that fits the table, or the first that holds a table', async () => {
  const file = await workbook((book) => {
    book.addWorksheet('Secret', { state: 'hidden' }).addRows([['S'], [0]]);
    book.addWorksheet('Empty');
    book.addWorksheet('Cover').addRows([['Printed by the bank']]);
    book.addWorksheet('Jan').addRows([
      ['A', 'C'],
      [1, 1],
    ]);
    book.addWorksheet('P&L').addRows([['B'], [2]]);
  });
  const firsts = [{}, { options: { sheet: 'p&l' } }, declared({ B: 'integer' })];
  const rows = [];
  for (const request of firsts) rows.push((await read(file, request)).rows.flat());
  expect(rows).toEqual([['1', '1'], ['2'], ['2']]);
  expect(await refusal(file, { options: { sheet: 'Feb' } })).toMatchObject({ option: 'sheet' });
});

it('reads prefixed markup and cells without references, and refuses what is damaged or too wide', async () => {
  const parts = (rows: string) =>
    zip({ ...fixedParts('S'), [SHEET_PART]: `<x:worksheet><x:sheetData>${rows}</x:sheetData></x:worksheet>` });
  const text = (value: string) => `<x:row><x:c t="inlineStr"><x:is><x:t>${value}</x:t></x:is></x:c></x:row>`;
  const file = await parts(text('A') + text('&#128512;_x000D_b'));
  expect((await read(file)).rows).toEqual([['😀\rb']]);
  expect((await refusal(file.subarray(0, -30))).text).toContain('damaged');
  expect((await refusal(await parts('<x:row>'))).text).toContain('damaged');
  expect((await refusal(await parts('<row><c r="XFD1"><v>1</v></c></row>'))).text).toContain('1,000 columns');
});

it('writes real numbers and dates, and as text whatever Excel would change or run', async () => {
  const { attributes } = declared({ s: 'string', n: 'decimal', id: 'integer', day: 'date', at: 'datetime' });
  const rows = [
    ['=1+1', '-12.50', '123456789012345', '2026-03-29', '2026-07-01 16:05:00+00'],
    ['007', '0.1234567890123456', '1234567890123456', '1899-01-01', '2026-10-25 00:30:00+00'],
  ];
  const book = await new ExcelJS.Workbook().xlsx.load(await exported('xlsx', attributes, rows, 'Europe/London'));
  const [, , ...values] = book.worksheets[0].getSheetValues();
  expect(values.map((row) => row.slice(1))).toEqual([
    ['=1+1', -12.5, 123456789012345, new Date('2026-03-29'), new Date('2026-07-01T17:05:00Z')],
    ['007', '0.1234567890123456', '1234567890123456', '1899-01-01', '2026-10-25 01:30:00+01:00'],
  ]);
});

it("refuses to write past Excel's limits", async () => {
  const { attributes } = declared({ s: 'string' });
  await expect(exported('xlsx', attributes, [['x'.repeat(32_768)]])).rejects.toThrow('32,767');
  await expect(exported('xlsx', attributes, Array(1_048_576).fill([null]))).rejects.toThrow('1,048,575');
});

it('refuses formulas that their writer left at 0 for Excel to calculate', async () => {
  const book = (fullCalcOnLoad: boolean, last: number) =>
    workbook((made) => {
      made.calcProperties.fullCalcOnLoad = fullCalcOnLoad;
      made.addWorksheet('S').addRows([['N'], [{ formula: '1-1', result: 0 }], [{ formula: '1+1', result: last }]]);
    });
  expect((await refusal(await book(true, 0))).text).toContain('line 2: the formula in A2 has no value yet');
  expect((await read(await book(true, 2))).rows).toEqual([['0'], ['2']]);
  expect((await read(await book(false, 0))).rows).toEqual([['0'], ['0']]);
});
