import { describe, expect, it } from 'vitest';
import { declared, read, refusal } from './read.js';

describe('a footer', () => {
  const records = 'Item,Kind,N\na,x,1\nb,y,2\n';

  it.each([
    'Total,,3',
    'Total due:,,3\n\nPrinted by the bank',
    'Total,9',
    '\nEnd of report,,',
    'Generated on March 3, 2026',
  ])('%j is found', async (end) => {
    const { rows, warnings } = await read(records + end);
    expect([rows.length, warnings]).toEqual([2, [expect.stringContaining('footer')]]);
  });

  it.each([
    ['Total Energies,z,3', 'Total Energies'],
    ['Total Gym,,7', 'Total Gym'],
    ['\nJo Smith,,', 'Jo Smith'],
    ['Total Gym,z,7\nTotal,,10', 'Total Gym'],
    [',,3', null],
  ])('takes no record from %j, and says so', async (end, name) => {
    const { rows, warnings } = await read(records + end);
    expect([rows.length, rows[2][0], warnings.length]).toEqual([3, name, 1]);
  });

  it.each(['\nCy', 'Total Gym,3'])('leaves the short row %j to be rejected', async (end) => {
    const { records: loaded, rejections } = await read(records + end, { rejectsBadRows: true });
    expect([loaded, rejections.size]).toEqual([2, 1]);
  });

  it.each(['Total,x,3', 'Total Wine,,3'])('asks about %j, which adds up but may be a record', async (end) => {
    expect(await refusal(records + end)).toMatchObject({ option: 'footerRows' });
  });

  it('is found below many rows, and does not spoil their types', async () => {
    const result = await read(`Id,N\n${'7,1\n'.repeat(40_000)}Total,40000\n${'\n'.repeat(70_000)}`);
    expect(result).toMatchObject({ types: ['integer', 'integer'], records: 40_000 });
  });

  it('is not assumed of a record that only has such a name, and is asked about when in doubt', async () => {
    expect((await read(`${records}Total,z,5`)).records).toBe(3);
    expect(await refusal(`${records}Total,,5`)).toMatchObject({ option: 'footerRows' });
    expect((await read(`${records}Total,,3`, { options: { footerRows: 0 } })).records).toBe(3);
  });

  it('that was chosen is kept, but takes no record from a file without one', async () => {
    const { kept, records: count } = await read(`${records}Closing balance,,90`, { options: { footerRows: 1 } });
    expect([count, (await read(`${records}Closing balance,,70`, { kept })).records]).toEqual([2, 2]);
    expect(await read(records, { kept })).toMatchObject({
      records: 2,
      warnings: [expect.stringContaining('every row')],
    });
  });
});

describe('a time zone', () => {
  const at = (time: string, timeZone = 'Europe/London') => read(`At\n${time}`, { options: { timeZone } });

  it('applies to times without an offset', async () => {
    const { rows } = await at('2026-07-01 12:00:00\n2026-01-01 12:00\n2026-07-01T12:00:00Z\n2026-07-01');
    expect(rows.flat()).toEqual([
      '2026-07-01 11:00:00+00',
      '2026-01-01 12:00:00+00',
      '2026-07-01 12:00:00+00',
      '2026-06-30 23:00:00+00',
    ]);
  });

  it('refuses a skipped time, and warns of a repeated one', async () => {
    await expect(at('2026-03-29 01:30:00')).rejects.toMatchObject({ details: [expect.stringContaining('skipped')] });
    expect(await at('2026-10-25 01:30:00')).toMatchObject({
      rows: [['2026-10-25 01:30:00+00']],
      warnings: [expect.stringContaining('twice')],
    });
    await expect(at('2026-10-25', 'Mars/Base')).rejects.toThrow('not a time zone');
  });
});

it('takes a chosen header row, names and types, and leaves a column out', async () => {
  const columns = [
    { header: 'b', name: 'Code', type: 'string' as const },
    { header: 'c', name: null },
  ];
  expect(await read('x,y,z\na,b,c\n1,2,3\n', { options: { headerRow: 2, columns } })).toMatchObject({
    names: ['a', 'Code'],
    types: ['integer', 'string'],
    rows: [['1', '2']],
  });
  expect((await refusal('a,b\n1,2', { options: { columns: [{ header: 'b', name: 'A' }] } })).text).toContain(
    'two columns',
  );
});

it('lets what a file proves overrule what was kept', async () => {
  const request = {
    ...declared({ S: 'string', N: 'decimal' }),
    kept: { decimal: ',', encoding: 'windows-1252', headerRow: 3 },
  } as const;
  expect((await read('S;N\né;1.234\n', request)).rows).toEqual([['é', '1234']]);
  expect((await read('S,N\né,1.234\n', request)).rows).toEqual([['é', '1.234']]);
});
