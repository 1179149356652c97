import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { BinaryRows } from '../../src/formats/binary-rows.js';
import { conversion } from '../../src/formats/values/convert.js';
import { plainValues } from '../../src/formats/values/plain.js';
import { declared, read } from './read.js';

const seed = Number(process.env.SEED ?? 2027);
const limit = (most) => fc.option(fc.integer({ min: 0, max: most }));

test('a conversion gives back every plain value as it is', () => {
  const valueType = fc.oneof(
    fc.record({ type: fc.constantFrom('date', 'float', 'trueFalse') }),
    fc.record({ type: fc.constant('integer'), precision: fc.option(fc.integer({ min: 1, max: 38 })) }),
    fc.record({ type: fc.constant('decimal'), significantFigures: limit(25), decimalPlaces: limit(6) }),
  );
  const spelling = fc.record({
    decimal: fc.constantFrom(undefined, '.', ','),
    dateOrder: fc.constantFrom(undefined, 'dayFirst', 'monthFirst'),
    cautious: fc.boolean(),
  });
  fc.assert(
    fc.property(valueType, spelling, (type, how) => {
      const plain = plainValues(type, how);
      fc.pre(plain !== undefined);
      const values = fc.sample(fc.stringMatching(new RegExp(`^(?:${plain.pattern})$`)), { seed, numRuns: 150 });
      expect(values.map(conversion(type, how))).toEqual(values);
    }),
    { seed, numRuns: 60 },
  );
});

const TYPES = {
  Name: 'string',
  Code: { type: 'string', length: 4 },
  Day: 'date',
  Qty: 'integer',
  Price: { type: 'decimal', decimalPlaces: 2 },
};
const ODD = [
  ...[
    '',
    '""',
    ' ',
    '" "',
    ' a',
    'a ',
    '" a "',
    'a\u00a0',
    '"a""b"',
    'a"b',
    'a\\b',
    '"\\N"',
    "'=1",
    `"'=1"`,
    "'tis",
    '"a\nb"',
    '"a\tb"',
  ],
  ...[
    'é😀',
    '😀😀😀',
    'abcde',
    '"a,;|"',
    '-0',
    '007',
    '+7',
    '"7"',
    '1.5',
    '1.230',
    '1.234',
    '(3)',
    '9223372036854775808',
    'Name',
  ],
  ...['2024-02-29', '2026-02-29', '2026-04-31', '"2026-01-31"', '31/01/2026', '0000-01-01'],
];
const ROWS = 5000;

test('a long file loads the same whether or not its plain lines are split', async () => {
  const passed = vi.spyOn(BinaryRows.prototype, 'addPlain');
  const at = fc.integer({ min: 1800, max: ROWS - 1 });
  const oddity = fc.oneof(
    { weight: 5, arbitrary: fc.record({ at, column: fc.nat(4), cell: fc.constantFrom(...ODD) }) },
    fc.record({
      at,
      cells: fc.constantFrom([], ['', '', '', '', ''], ['a'], Object.keys(TYPES), ['a', '', '', '', '', '']),
    }),
  );
  const file = fc.record({
    separator: fc.constantFrom(',', ';', '\t', '|'),
    end: fc.constantFrom('\n', '\r\n'),
    footerRows: fc.constantFrom(undefined, 0, 30),
    oddities: fc.array(oddity, { minLength: 3, maxLength: 8 }),
  });
  await fc.assert(
    fc.asyncProperty(file, async ({ separator, end, footerRows, oddities }) => {
      const rows = Array.from({ length: ROWS }, (_, row) => [
        row % 3 ? `Zoë's order ${row}` : `"a${separator} ${row} "`,
        row % 7 ? `c${row % 999}` : '',
        new Date(Date.UTC(2023, 0, row)).toISOString().slice(0, 10),
        String(row - 2500),
        row % 5 ? `${row}.25` : '',
      ]);
      for (const { at: row, column, cell, cells } of oddities)
        rows[row] = cells ?? Object.assign([...rows[row]], { [column]: cell });
      const text = [Object.keys(TYPES), ...rows].map((cells) => cells.join(separator) + end).join('');
      // Attributes in another order than the file's rule the plain lines out.
      const outcome = async (reorder) => {
        const request = {
          attributes: reorder(declared(TYPES).attributes),
          rejectsBadRows: true,
          options: { footerRows },
        };
        const found = await read(text, request).catch((error) => ({ refusal: [error.message, error.details] }));
        const { records, firstLine, lastLine, lines, warnings, refusal } = found;
        const rejected = [...(found.rejections?.keys() ?? [])];
        return JSON.stringify({
          records,
          firstLine,
          lastLine,
          warnings,
          refusal,
          rejected,
          lines,
          rows: found.rows?.map(reorder),
        });
      };
      expect((await outcome((all) => all)) === (await outcome((all) => all.toReversed()))).toBe(true);
    }),
    { seed, numRuns: Number(process.env.RUNS ?? 25) },
  );
  expect(passed.mock.calls.length).toBeGreaterThan(10);
  passed.mockRestore();
});
