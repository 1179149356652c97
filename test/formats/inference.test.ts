import { describe, expect, it } from 'vitest';
import { declared, read, refusal } from './read.js';

const column = (cells: string[], separator = ',') =>
  `Id${separator}V\n${cells.map((cell) => `a${separator}"${cell}"\n`).join('')}`;
const values = ({ rows }: { rows: unknown[][] }) => rows.map((row) => row[1]);

it.each([
  [['1', '-20', ''], 'integer', ['1', '-20', null]],
  [['123456789012345678901'], 'integer', ['123456789012345678901']],
  [['1', '2.50'], 'decimal', ['1', '2.50']],
  [['5.00'], 'decimal', ['5.00']],
  [['1.200,50', '-35,01 €', '(7)'], 'decimal', ['1200.50', '-35.01', '-7']],
  [['$1,200.50', '($3.00)', '-$4', '$-5', '6.5-', '+.5'], 'decimal', ['1200.50', '-3.00', '-4', '-5', '-6.5', '0.5']],
  [["CHF 1'200.5", '1,23,456.7', '1.5e-3', '−１２.５'], 'decimal', ['1200.5', '123456.7', '0.0015', '-12.5']],
  [['$ (5.00)', '$ -', '- 2.50'], 'decimal', ['-5.00', '0', '-2.50']],
  [['1 200', '1,234,567'], 'integer', ['1200', '1234567']],
  [['TRUE', 'false'], 'trueFalse', ['true', 'false']],
  [['13/2/2026', '01.03.2026'], 'date', ['2026-02-13', '2026-03-01']],
  [['2/13/2026', '03-01-2026'], 'date', ['2026-02-13', '2026-03-01']],
  [['01/01/2026'], 'date', ['2026-01-01']],
  [
    ['3-Apr-26', 'Friday, April 3rd, 2026', '3. März 2026', '2026/4/3'],
    'date',
    ['2026-04-03', '2026-04-03', '2026-03-03', '2026-04-03'],
  ],
  [
    ['2026-03-31', '2026-03-31T17:05:00.50+05:30', '3/31/2026 12:05 AM'],
    'datetime',
    ['2026-03-31 00:00:00+00', '2026-03-31 11:35:00.5+00', '2026-03-31 00:05:00+00'],
  ],
  [[''], 'string', [null]],
  [['555 123 456', '1 200'], 'integer', ['555123456', '1200']],
])('reads %j as %s', async (cells, type, expected) => {
  const result = await read(column(cells));
  expect([result.types[1], values(result)]).toEqual([type, expected]);
});

it.each([
  [['17', '0171']],
  [['555 123 456', '555 987 654']],
  [['+4420']],
  [['SAT']],
  [['NO', 'YES']],
  [['12E3']],
  [['1.2.10']],
  [['192.168.100.200']],
  [['NaN', '1']],
  [['5%']],
  [['$5', '€5.5']],
  [['1.5', '1,5']],
  [['2026-02-30']],
  [['13/01/2026', '01/13/2026']],
  [['1,23,4']],
  [['2026-03-31 10:00:00.1234567']],
])('keeps %j as text', async (cells) => {
  const result = await read(column(cells));
  expect([result.types[1], values(result)]).toEqual(['string', cells]);
});

it('puts a two-digit year from 80 years back to 19 ahead', async () => {
  const years = [-80, 19].map((offset) => new Date().getUTCFullYear() + offset);
  const result = await read(column(years.map((year) => `31/12/${String(year).slice(2)}`)));
  expect(values(result)).toEqual(years.map((year) => `${year}-12-31`));
});

describe('the whole column decides', () => {
  it.each([
    ['1', '2', 'integer', '1', 1],
    ['1', '2.5', 'decimal', '1', 2],
    ['1 000', '007', 'string', '1 000', 2],
    ['', '5', 'integer', null, 2],
    ['03/04/2026', '13/04/2026', 'date', '2026-04-03', 1],
    ['1.234', '1,5', 'decimal', '1234', 1],
  ])('%j, with %j at the end', async (usual, last, type, first, loads) => {
    const result = await read(column([...Array<string>(40_000).fill(usual), last], ';'));
    expect([result.types[1], result.rows[0][1], result.loads, result.records]).toEqual([type, first, loads, 40_001]);
  });

  it('finds a late doubt under a declared type', async () => {
    const text = column([...Array<string>(40_000).fill('1'), '1.234'], ';');
    expect(await refusal(text, declared({ Id: 'string', V: 'decimal' }))).toMatchObject({ option: 'decimal' });
  });
});

describe('ambiguity', () => {
  it('asks about dates, and each answer works', async () => {
    const text = column(['03/04/2026', '05/06/2026']);
    const error = await refusal(text);
    expect(error.message).toContain('column "V"');
    expect(error).toMatchObject({
      option: 'dateFormat',
      readings: [
        { value: 'dd/MM/yyyy', label: 'Day first: 03/04/2026 is 3 April 2026' },
        { value: 'MM/dd/yyyy', label: 'Month first: 03/04/2026 is 4 March 2026' },
      ],
    });
    expect(values(await read(text, { options: { dateFormat: 'dd/MM/yyyy' } }))).toEqual(['2026-04-03', '2026-06-05']);
    expect(values(await read(text, { options: { dateFormat: 'MM/dd/yyyy' } }))).toEqual(['2026-03-04', '2026-05-06']);
  });

  it('asks about 1.234 between semicolons, but not between commas', async () => {
    const text = column(['1.234'], ';');
    expect(await refusal(text)).toMatchObject({ option: 'decimal', readings: [{ value: '.' }, { value: ',' }] });
    expect(values(await read(text, { options: { decimal: ',' } }))).toEqual(['1234']);
    expect(values(await read(text, { options: { decimal: '.' } }))).toEqual(['1.234']);
    expect(values(await read(column(['1.234'])))).toEqual(['1.234']);
    expect(values(await read(column(['1,234'])))).toEqual(['1234']);
  });

  it('is settled by other columns, unless they disagree', async () => {
    expect((await read('a;b;c;d\n1.234;2,5;03/04/2026;13/04/2026\n')).rows).toEqual([
      ['1234', '2.5', '2026-04-03', '2026-04-13'],
    ]);
    expect(await refusal('a;b;c\n1.234;2,5;2.5\n')).toMatchObject({ option: 'decimal' });
    expect(await refusal('a,b\n1.234,"2,5"\n')).toMatchObject({ option: 'decimal' });
  });

  it('is never settled by what would fit the attribute', async () => {
    expect((await refusal('a,b\nx,1.234\n', declared({ a: 'string', b: 'integer' }))).text).toContain(
      'not a whole number',
    );
  });

  it('follows any date pattern, and refuses a wrong one', async () => {
    const result = await read('a,b\n20260331,17\n', { options: { dateFormat: 'yyyyMMdd' } });
    expect(result).toMatchObject({ types: ['date', 'integer'], rows: [['2026-03-31', '17']] });
    expect((await refusal('a\n1\n', { options: { dateFormat: 'dd/mm/yyyy' } })).text).toContain('month (M)');
  });
});

it('refuses a leading zero or + only where the Integer was inferred', async () => {
  const attribute = { name: 'n', type: 'integer' } as const;
  expect((await read('n\n007\n+8\n', { attributes: [{ ...attribute, typeInferred: false }] })).rows).toEqual([
    ['7'],
    ['8'],
  ]);
  expect((await refusal('n\n007\n+8\n', { attributes: [{ ...attribute, typeInferred: true }] })).details).toHaveLength(
    2,
  );
});
