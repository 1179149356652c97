import { expect, test } from 'vitest';
import type { ValueType } from '../../src/platform/value-type.js';
import { testDatabase } from '../support/database.js';
import { evaluator } from './harness.js';

const { typed } = evaluator((await testDatabase()).pool);
const GIVEN = { in: { i: 3, f: '9007199254740994', day: '2026-03-01', time: '2026-03-01 17:05:09Z' } };
const store = (text: string, type: ValueType) => typed(text, GIVEN, { as: 'attribute', type });
const money = { type: 'decimal', significantFigures: 4, decimalPlaces: 2 } as const;
const threeFigures = { type: 'decimal', significantFigures: 3 } as const;

test.each<[string, ValueType, string | null, string]>([
  ['6 / 2', { type: 'integer' }, '3', 'bigint'],
  ['in.f', { type: 'integer' }, '9007199254740994', 'bigint'],
  ['-999', { type: 'integer', precision: 3 }, '-999', 'bigint'],
  ['10 ^ 30 * 1.0', { type: 'integer', precision: 38 }, '1'.padEnd(31, '0'), 'numeric'],
  ['in.i', { type: 'decimal' }, '3', 'numeric'],
  ['10 / 3', { type: 'decimal', decimalPlaces: 2 }, '3.33', 'numeric'],
  ['-0.125', { type: 'decimal', decimalPlaces: 2 }, '-0.13', 'numeric'],
  ['2.5', { type: 'decimal', decimalPlaces: 0 }, '3', 'numeric'],
  ['99.994', money, '99.99', 'numeric'],
  ['-12350', threeFigures, '-12400', 'numeric'],
  ['0.00012345', threeFigures, '0.000123', 'numeric'],
  ['999.5', threeFigures, '1000', 'numeric'],
  ['1.5', threeFigures, '1.5', 'numeric'],
  ['0', threeFigures, '0', 'numeric'],
  ['1 / 4', { type: 'float' }, '0.25', 'double precision'],
  ['1 / 4', { type: 'string' }, '0.25', 'text'],
  ['if(in.i > 1, 12, "none")', { type: 'bigstring' }, '12', 'text'],
  ['"é😀x"', { type: 'string', length: 3 }, 'é😀x', 'text'],
  ['in.time', { type: 'date' }, '2026-03-01', 'date'],
  ['in.day', { type: 'datetime' }, '2026-03-01 00:00:00+00', 'timestamp with time zone'],
  ['in.i > 1', { type: 'trueFalse' }, 'true', 'boolean'],
  ['_NULL', { type: 'date' }, null, 'date'],
  ['in.d', { type: 'integer', precision: 2 }, null, 'bigint'],
  ['in.d', money, null, 'numeric'],
  ['in.d', threeFigures, null, 'numeric'],
])('%s is stored in %j as %s', async (text, type, result, sqlType) => {
  expect(await store(text, type)).toEqual({ result, type: sqlType });
});

test.each<[string, ValueType, string]>([
  ['7 / 2', { type: 'integer' }, '3.5 has a fraction, which an Integer cannot hold: use round or toInteger'],
  ['2 ^ 63', { type: 'integer' }, '9223372036854775808 has too many digits for an Integer with no Precision'],
  ['-1000', { type: 'integer', precision: 3 }, '-1000 has too many digits for a Precision of 3'],
  ['99.995', money, '100.00 has too many digits for 4 Significant Figures with 2 Decimal Places'],
  ['"abc "', { type: 'string', length: 3 }, '"abc " has 4 characters, and the Length is 3'],
  [
    `"${'x'.repeat(200)}"`,
    { type: 'string', length: 3 },
    `"${'x'.repeat(80)}…" has 200 characters, and the Length is 3`,
  ],
])('%s does not fit %j', async (text, type, cause) => {
  expect((await store(text, type)).result).toBe(`fails: ${cause}`);
});

test.each([
  ['_NULL', 'false'],
  ['in.b', 'false'],
  ['0.0', 'false'],
  ['in.i', 'true'],
  ['if(in.b, true)', 'false'],
])('as a condition, %s is %s', async (text, result) => {
  expect(await typed(text, GIVEN, { as: 'condition' })).toEqual({ result, type: 'boolean' });
});
