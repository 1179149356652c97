import { pipeline } from 'node:stream/promises';
import fc from 'fast-check';
import { from as copyFrom } from 'pg-copy-streams';
import { expect, test } from 'vitest';
import { binaryCopy, BinaryRows, withLastCell } from '../../src/formats/binary-rows.js';
import { storageType } from '../../src/platform/value-type.js';
import { testDatabase } from '../support/database.js';

const seed = Number(process.env.SEED ?? 2027);
const { pool } = await testDatabase();

const matching = (pattern: RegExp) => fc.stringMatching(pattern);
const day = fc
  .date({ min: new Date('0001-01-01'), max: new Date('9999-12-31'), noInvalidDate: true })
  .map((date) => date.toISOString().slice(0, 10));
const clock = matching(/^([01]\d|2[0-3]):[0-5]\d:[0-5]\d(\.\d{1,6})?[-+](0\d|1[0-5])(:[0-5]\d){0,2}$/);
const everyDay = Array.from({ length: 3000 }, (_, at) => new Date(Date.UTC(1895, 0, at)).toISOString().slice(0, 10));

const CASES = [
  [
    { type: 'integer' },
    fc.oneof(fc.bigInt({ min: -(2n ** 63n), max: 2n ** 63n - 1n }).map(String), matching(/^-?[1-9]\d{0,17}$/)),
    ['0', '-0', '-1', '4294967295', '4294967296', '-4294967296', '999999999999999', '9007199254740993'],
  ],
  [{ type: 'integer', precision: 38 }, matching(/^-?[1-9]\d{0,37}$/), ['0', '-0', '10000', '100000000']],
  [
    { type: 'decimal' },
    matching(/^-?(0|[1-9][0-9]{0,12}0{0,9})(\.0{0,9}\d{1,9}0{0,5})?$/),
    ['0', '-0.00', '0.0001', '0.00001', '9999.9999', `${'9'.repeat(131_072)}.${'9'.repeat(16_383)}`],
  ],
  [{ type: 'float' }, matching(/^-?(0|[1-9]\d{0,20})(\.\d{1,20})?$/), ['-0', '0.1', `0.${'0'.repeat(320)}5`]],
  [{ type: 'date' }, day, ['0001-01-01', '2000-02-29', '2100-03-01', '9999-12-31', ...everyDay]],
  [
    { type: 'datetime' },
    fc.tuple(day, clock).map((parts) => parts.join(' ')),
    ['0001-01-01 00:00:00+15', '9999-12-31 23:59:59.999999-15:59', '1999-12-31 23:59:59.000001+00'],
  ],
  [{ type: 'trueFalse' }, fc.constantFrom('true', 'false'), []],
  [
    { type: 'string' },
    fc.string({ unit: 'grapheme', minLength: 1, maxLength: 40 }).filter((text) => !/["\p{Cc}]/u.test(text)),
    ['é', `${'a'.repeat(23)}😀`, 'a,b;c', 'x'.repeat(100_000)],
  ],
] as const;

test.each(CASES)('PostgreSQL reads the same from a binary %j as from its text', async (type, arbitrary, edges) => {
  const values = [...edges, null, ...fc.sample(arbitrary, { seed, numRuns: 3000 })];
  const rows = new BinaryRows([type, { type: 'string' }]);
  for (const [line, value] of values.entries()) {
    rows.startRow(2 ** 40 + line);
    rows.add(value);
    rows.add(value);
  }
  const split = rows.take();
  const quoted = (value) => (value === null ? '' : `"${value}"`);
  const cell = type.type === 'string' ? quoted : (value) => value ?? '';
  const text = values.map((value, at) => `${cell(value)};${quoted(value)}${at % 3 ? '\n' : '\r\n'}`).join('');
  rows.addPlain({ text, separator: ';', firstLine: 0, count: values.length }, 2 ** 40);
  expect(rows.take().equals(split)).toBe(true);

  const client = await pool.connect();
  try {
    const stored = storageType(type).text;
    await client.query(`begin; create table sent (line bigint, value ${stored}, written text, part integer)`);
    await pipeline(binaryCopy([withLastCell(split, 7)]), client.query(copyFrom('copy sent from stdin binary')));
    const { rows: found } = await client.query(`
      select line - (2 ^ 40)::bigint as line, written, value::text is not distinct from written::${stored}::text as same, part
      from sent order by line`);
    expect(found).toEqual(values.map((written, line) => ({ line: `${line}`, written, same: true, part: 7 })));
  } finally {
    await client.query('rollback');
    client.release();
  }
});
