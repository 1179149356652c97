import fc from 'fast-check';
import iconv from 'iconv-lite';
import { expect, it } from 'vitest';
import { RowSplitter } from '../../src/formats/delimited/row-splitter.js';
import { UserError } from '../../src/platform/user-error.js';
import { declared, read } from './read.js';

const text = fc.string({ maxLength: 8, unit: fc.constantFrom(...'ab é,;|\t"\n\r\\') }).map((rest) => `x${rest}`);
const quote = (cell: string) => `"${cell.replaceAll('"', '""')}"`;

it('reads a table the same however it was saved', async () => {
  const day = fc.date({ min: new Date('1900-01-01'), max: new Date('2100-01-01'), noInvalidDate: true });
  const record = fc.tuple(text, fc.integer(), day);
  const style = fc.record({
    separator: fc.constantFrom(',', ';', '\t', '|'),
    lineEnd: fc.constantFrom('\n', '\r\n', '\r'),
    encoding: fc.constantFrom('utf8', 'utf16le', 'windows-1252'),
    locale: fc.constantFrom('en-US', 'en-GB', 'de-DE', 'fr-FR', 'de-CH', 'en-IN', 'sv-SE'),
    padding: fc.constantFrom('', ' '),
    title: fc.constantFrom([], ['Report'], ['Report', '']),
    quoteAll: fc.boolean(),
  });
  await fc.assert(
    fc.asyncProperty(fc.array(record), style, async (generated, saved) => {
      const records = [...generated, ['x', 1, new Date('2026-03-31')] as const];
      const cell = (value: string) => {
        const needsQuotes = saved.quoteAll || value.includes(saved.separator) || /["\r\n]|\s$/.test(value);
        return saved.padding + (needsQuotes ? quote(value) : value) + saved.padding;
      };
      const rows = records.map(([name, cents, date]) => [
        name,
        (cents / 100).toLocaleString(saved.locale, { minimumFractionDigits: 2 }),
        date.toLocaleDateString(saved.locale, { timeZone: 'UTC' }),
      ]);
      const lines = [['Name', 'Amount', 'Day'], ...rows].map((row) => row.map(cell).join(saved.separator));
      const bytes = iconv.encode([...saved.title, ...lines].join(saved.lineEnd), saved.encoding, {
        addBOM: saved.encoding === 'utf16le',
      });
      // Nonsense words give no clue to a code page.
      const options = saved.encoding === 'windows-1252' ? { encoding: saved.encoding } : {};
      fc.pre(saved.encoding !== 'windows-1252' || !/[\u202f−]/.test(lines.join('')));
      expect(await read(bytes, { options })).toMatchObject({
        types: ['string', 'decimal', 'date'],
        rows: records.map(([name, cents, date]) => [name, (cents / 100).toFixed(2), date.toISOString().slice(0, 10)]),
      });
    }),
    { seed: 3, numRuns: 300 },
  );
});

const noise = fc.string({ maxLength: 40, size: 'max', unit: fc.constantFrom(...'a10.,;""\n\r \t/-') });

it('splits text the same wherever its chunks end', () => {
  const split = (chunks: string[]) => {
    const splitter = new RowSplitter(',');
    const found: unknown[] = [];
    for (const [index, chunk] of chunks.entries()) {
      const { rows, lines, fault } = splitter.split(chunk, index === chunks.length - 1);
      found.push(...rows.map((row, at) => [lines[at], row]));
      if (fault) return [...found, fault.line];
    }
    return found;
  };
  const cell = fc.oneof(
    text.map(quote),
    text.map((value) => ` ${quote(value)} `),
    fc.constantFrom('', 'a', ' 5" '),
  );
  const row = fc.tuple(fc.array(cell, { maxLength: 3 }), fc.constantFrom('\n', '\r\n', '\r'));
  const file = fc.array(row).map((rows) => rows.map(([cells, end]) => cells.join() + end).join(''));
  fc.assert(
    fc.property(file, fc.integer({ min: 1, max: 9 }), (whole, size) => {
      expect(split([...(whole.match(new RegExp(`[^]{1,${size}}`, 'g')) ?? []), ''])).toEqual(split([whole]));
    }),
    { seed: 4, numRuns: 2000 },
  );
});

it('answers any bytes with whole rows or a refusal', async () => {
  const content = fc.oneof(
    fc.uint8Array({ maxLength: 60 }),
    noise,
    noise.map((rest) => `a,b\n${rest}`),
  );
  const request = fc.constantFrom({}, declared({ a: 'decimal', b: 'date' }));
  await fc.assert(
    fc.asyncProperty(content, request, async (bytes, table) => {
      const result = await read(bytes, table).catch((error: unknown) => {
        expect(error).toBeInstanceOf(UserError);
      });
      if (result) expect(result.rows.map((row) => row.length)).toEqual(Array(result.records).fill(result.names.length));
    }),
    { seed: 5, numRuns: 1000 },
  );
});
