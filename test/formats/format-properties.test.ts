import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import iconv from 'iconv-lite';
import { expect, it } from 'vitest';
import { exported, tar, workbook, zip } from './files.js';
import { declared, read } from './read.js';

const NAMES = ['Name', 'Amount', 'Day'];
const name = fc.string({ maxLength: 6, unit: fc.constantFrom(...`ab é,;"'<&\\`) }).map((rest) => `x${rest}y`);
const day = fc.date({ min: new Date('1905-01-01'), max: new Date('2100-01-01'), noInvalidDate: true });
const record = fc.tuple(
  name,
  fc.integer(),
  day.map((date) => new Date(date.toISOString().slice(0, 10))),
);

const escaped = (text: string) => text.replace(/[<&"]/g, (special) => `&#${special.charCodeAt(0)};`);
const object = (row: string[]) => JSON.stringify(Object.fromEntries(NAMES.map((key, at) => [key, row[at]])));
const TEXT_FORMATS: Record<string, (rows: string[][]) => string> = {
  json: (rows) => `{"rows": [\n${rows.map(object).join(',\n')}]}`,
  jsonLines: (rows) => rows.map(object).join('\n'),
  elements: (rows) =>
    `<t>${rows.map((row) => `<r>${NAMES.map((key, at) => `<${key}>${escaped(row[at])}</${key}>`).join('')}</r>`).join('\n')}</t>`,
  attributes: (rows) =>
    `<t>${rows.map((row) => `<r ${NAMES.map((key, at) => `${key}="${escaped(row[at])}"`).join(' ')}/>`).join('')}</t>`,
  fixedWidth: (rows) => [NAMES, ...rows].map(([a, b, c]) => `${a.padEnd(10)}${b.padStart(18)}  ${c}`).join('\r\n'),
};
const PACKINGS: Record<string, (bytes: Buffer) => Buffer | Promise<Buffer>> = {
  none: (bytes) => bytes,
  gz: (bytes) => gzipSync(bytes),
  zip: (bytes) => zip({ data: bytes }),
  tgz: async (bytes) => gzipSync(await tar({ data: bytes })),
};

it('reads a table the same in every format, encoding, locale and archive', async () => {
  const style = fc.record({
    format: fc.constantFrom('excel', ...Object.keys(TEXT_FORMATS)),
    packing: fc.constantFrom(...Object.keys(PACKINGS)),
    encoding: fc.constantFrom('utf8', 'utf16le', 'windows-1252'),
    locale: fc.constantFrom('en-US', 'en-GB', 'de-DE', 'en-IN'),
    date1904: fc.boolean(),
  });
  await fc.assert(
    fc.asyncProperty(fc.array(record, { minLength: 1 }), style, async (generated, saved) => {
      const records = [...generated, ['x', 1, new Date('2026-03-31')] as const];
      const texts = records.map(([text, cents, date]) => [
        text,
        (cents / 100).toLocaleString(saved.locale, { minimumFractionDigits: 2 }),
        date.toLocaleDateString(saved.locale, { timeZone: 'UTC' }),
      ]);
      const bytes =
        saved.format === 'excel'
          ? await workbook((book) => {
              book.properties.date1904 = saved.date1904;
              const sheet = book.addWorksheet('S');
              sheet.addRows([NAMES, ...records.map(([text, cents, date]) => [text, cents * 0.01, date])]);
              sheet.getColumn(2).numFmt = '0.00';
            })
          : iconv.encode(TEXT_FORMATS[saved.format](texts), saved.encoding, { addBOM: saved.encoding === 'utf16le' });
      // Nonsense words give no clue to a code page.
      const options = saved.encoding === 'windows-1252' ? { encoding: saved.encoding } : {};
      expect(await read(await PACKINGS[saved.packing](bytes), { options })).toMatchObject({
        names: NAMES,
        types: ['string', 'decimal', 'date'],
        rows: records.map(([text, cents, date]) => [text, (cents / 100).toFixed(2), date.toISOString().slice(0, 10)]),
      });
    }),
    { seed: 6, numRuns: 150 },
  );
});

it('imports what it exported, in every format and time zone, also when the clocks change', async () => {
  const table = declared({
    s: 'string',
    i: 'integer',
    d: 'decimal',
    f: 'float',
    day: 'date',
    at: 'datetime',
    b: 'trueFalse',
  });
  const anyTime = fc.date({ min: new Date('0001-01-01'), max: new Date('9999-12-31'), noInvalidDate: true });
  const nearChange = fc
    .tuple(
      fc.constantFrom('2026-10-25T01:00Z', '2026-03-29T01:00Z', '2026-11-01T06:00Z', '2026-04-04T15:00Z'),
      fc.integer({ min: -8, max: 8 }),
    )
    .map(([change, quarters]) => new Date(Date.parse(change) + quarters * 900_000));
  const row = fc.tuple(
    ...[
      fc.string({ minLength: 1, maxLength: 6, unit: fc.constantFrom(...`a1 \t\r\n,"'=<&😀\x01`, '_x0041_') }),
      fc.oneof(fc.integer(), fc.bigInt({ min: -(2n ** 63n), max: 2n ** 63n - 1n })).map(String),
      fc.tuple(fc.integer(), fc.stringMatching(/^\d{1,12}$/)).map((parts) => parts.join('.')),
      fc
        .oneof(
          fc.double({ noNaN: true, noDefaultInfinity: true }),
          fc.integer().map((n) => n / 8),
        )
        .map(String),
      anyTime.map((date) => date.toISOString().slice(0, 10)),
      fc.oneof(anyTime, day, nearChange).map((date) => date.toISOString().replace('T', ' ').replace('Z', '+00')),
      fc.constantFrom('t', 'f'),
    ].map((value) => fc.option(value)),
  );
  const meaning = ([s, i, d, f, date, at, b]: (string | null)[]) => {
    const instant = at && Date.parse(at.replace(' ', 'T').replace(/[-+]\d\d$/, '$&:00'));
    return [s, i, d, f && Number(f), date, instant, b?.[0]];
  };
  const format = fc.constantFrom('csv' as const, 'json' as const, 'xlsx' as const);
  const zone = fc.constantFrom('UTC', 'Europe/London', 'America/New_York', 'Australia/Lord_Howe');
  await fc.assert(
    fc.asyncProperty(fc.array(row), format, zone, async (rows, chosen, systemTimeZone) => {
      const file = await exported(chosen, table.attributes, rows, systemTimeZone);
      expect((await read(file, { ...table, systemTimeZone })).rows.map(meaning)).toEqual(rows.map(meaning));
    }),
    { seed: 7, numRuns: 300 },
  );
});
