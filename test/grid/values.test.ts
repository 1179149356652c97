import fc from 'fast-check';
import { expect, test } from 'vitest';
import { formatProblem, showing } from '../../src/engine/reading/shown.js';
import { readTyped } from '../../src/engine/reading/typed.js';
import { parseValue } from '../../src/formats/parse-value.js';
import { writeCsv } from '../../src/formats/export/write-csv.js';
import { copyToCsv } from '../../src/records/copy-to-csv.js';

function entered(text, type, locale) {
  const typed = readTyped(text, { type }, locale);
  const parsed = 'reason' in typed ? typed : parseValue(typed.plain, { type });
  return parsed.value ?? parsed.reason;
}

test.each([
  ['en', 'decimal', '1,234.5', '1234.5'],
  ['en', 'decimal', '1,5', 'is not a number'],
  ['en', 'date', '03/04/2026', 'is not a date such as 2026-03-31'],
  ['de', 'decimal', '1.234,5', '1234.5'],
  ['de', 'decimal', '1,234', '1.234'],
  ['de', 'decimal', '1.5', '1.5'],
  ['de', 'decimal', '0.125', '0.125'],
  ['de', 'decimal', '-1.234 €', 'could be 1234 or 1,234: type one of those'],
  ['de', 'integer', '1.234.567', '1234567'],
  ['fr', 'decimal', '1 234,50', '1234.50'],
  ['de-CH', 'decimal', '1,234', 'could be 1234 or 1.234: type one of those'],
  ['en-GB', 'date', '03/04/2026', '2026-04-03'],
  ['en-US', 'date', '03/04/2026', '2026-03-04'],
  ['en-US', 'date', '13/04/2026', 'is not a day in the calendar'],
  ['de', 'datetime', '3.4.2026 17:05', '2026-04-03 17:05:00+00'],
  ['de', 'date', '2026-04-03', '2026-04-03'],
  ['sv', 'date', '03/04/2026', 'is not a date such as 2026-03-31'],
])('in %s the %s %s is read as: %s', (locale, type, text, value) => expect(entered(text, type, locale)).toBe(value));

test('whatever is shown can be typed, and is then the same value', () => {
  const number = fc
    .tuple(fc.integer({ min: -9999, max: 9999 }), fc.stringMatching(/^\d{1,4}$/))
    .map((parts) => ['decimal', parts.join('.')]);
  const day = fc
    .date({ min: new Date('0001-01-01'), max: new Date('9999-12-31'), noInvalidDate: true })
    .map((date) => date.toISOString());
  const values = fc.oneof(
    number,
    day.map((iso) => ['date', iso.slice(0, 10)]),
    day.map((iso) => ['datetime', `${iso.slice(0, 10)} ${iso.slice(11, 19)}+00`]),
  );
  const locales = fc.constantFrom(
    'en',
    'en-GB',
    'en-US',
    'en-IN',
    'de',
    'de-CH',
    'fr',
    'nl',
    'sv',
    'ja',
    'hu',
    'ar',
    'fa',
    'cs',
  );
  fc.assert(
    fc.property(values, locales, ([type, value], locale) => {
      expect(entered(showing({ type }, { locale, timeZone: 'UTC' })(value), type, locale)).toBe(value);
    }),
    { seed: 5, numRuns: 1000 },
  );
});

test.each([
  ['en', 'decimal', '#,##0.00', '12345678901234567890.005', '12,345,678,901,234,567,890.01'],
  ['de', 'decimal', '#,##0.00 €;(#,##0.00 €)', '-1234.5', '(1.234,50 €)'],
  ['en', 'decimal', '0.00', '-0.001', '0.00'],
  ['en', 'float', '0.0%', '1.25e-01', '12.5%'],
  ['en', 'integer', '000', '7', '007'],
  ['de', 'date', 'EEEE d MMMM yy', '2026-03-01', 'Sonntag 1 März 26'],
  ['en', 'date', "YYYY-'W'ww Q", '2027-01-01', '2026-W53 1'],
  ['en', 'datetime', 'dd/MM/yyyy h:mm:ss.SSS a XXX', '2026-06-30 22:30:00.5+00', '01/07/2026 12:30:00.500 AM +02:00'],
])('in %s the %s format %s writes %s as %s', (locale, type, format, value, text) => {
  expect(showing({ type }, { locale, timeZone: 'Europe/Berlin' }, format)(value)).toBe(text);
});

test('a format must suit its type', () => {
  expect(formatProblem({ type: 'string' }, '0')).toContain('Only numbers and dates');
  expect(formatProblem({ type: 'date' }, 'yyyy-mm-dd')).toContain('MM for the month');
});

test('CSV that is made from the bytes of COPY is what the CSV writer gives', async () => {
  const text = fc.string({
    unit: fc.constantFrom(...'ab1_ .:/@&\'()+#-=,;|"<[\\N\t\r\né＝😀%*!?я売\u00a0\u2003\u3000\ufeff'),
    maxLength: 5,
  });
  const VALUES = {
    string: text,
    decimal: fc.constantFrom('-1.50', '0'),
    float: fc.constant('1e+20'),
    trueFalse: fc.constantFrom('t', 'f'),
    datetime: fc.constant('2026-10-25 00:30:00+00'),
  };
  const tables = fc
    .array(fc.constantFrom('string', ...Object.keys(VALUES)), { minLength: 1, maxLength: 4 })
    .chain((types) =>
      fc.tuple(fc.constant(types), fc.array(fc.tuple(...types.map((type) => fc.option(VALUES[type], { freq: 3 }))))),
    );
  const ESCAPES = { '\\': '\\\\', '\t': '\\t', '\r': '\\r', '\n': '\\n' };
  const whole = async (parts) => {
    const buffers = [];
    for await (const part of parts) buffers.push(Buffer.from(part));
    return Buffer.concat(buffers).toString();
  };
  const property = fc.asyncProperty(tables, fc.integer({ min: 1, max: 40 }), async ([types, rows], size) => {
    const attributes = types.map((type, at) => ({ name: `=${at}`, type }));
    const lines = rows.map(
      (row) => `${row.map((value) => value?.replace(/[\\\t\r\n]/g, (each) => ESCAPES[each]) ?? '\\N').join('\t')}\n`,
    );
    const bytes = Buffer.from(lines.join(''));
    const chunks = Array.from({ length: Math.ceil(bytes.length / size) }, (_, at) =>
      bytes.subarray(at * size, (at + 1) * size),
    );
    expect(await whole(copyToCsv(attributes, chunks, 'Europe/Berlin'))).toBe(
      await whole(writeCsv(attributes, [rows], { timeZone: 'Europe/Berlin' })),
    );
  });
  await fc.assert(property, { seed: 3, numRuns: 1000 });
});
