import { expect, it } from 'vitest';
import { parseValue } from '../../src/formats/parse-value.js';
import type { ValueType } from '../../src/platform/value-type.js';

const money: ValueType = { type: 'decimal', significantFigures: 5, decimalPlaces: 2 };

it.each<[ValueType, string, string]>([
  [{ type: 'string', length: 2 }, '😀😀', '😀😀'],
  [{ type: 'string' }, "'=1 ", "'=1 "],
  [{ type: 'integer' }, '-9223372036854775808', '-9223372036854775808'],
  [{ type: 'integer' }, ' 5.00 ', '5'],
  [{ type: 'integer', precision: 3 }, '-999', '-999'],
  [money, '999.990', '999.99'],
  [{ type: 'decimal', decimalPlaces: 0 }, '10.0', '10'],
  [{ type: 'decimal', significantFigures: 2, decimalPlaces: 2 }, '0.25', '0.25'],
  [{ type: 'float' }, '0.30000000000000004', '0.30000000000000004'],
  [{ type: 'float' }, '1e3', '1000'],
  [{ type: 'date' }, '2024-02-29', '2024-02-29'],
  [{ type: 'date' }, '2026-03-31 00:00:00', '2026-03-31'],
  [{ type: 'datetime' }, '2026-03-31T17:05Z', '2026-03-31 17:05:00+00'],
  [{ type: 'trueFalse' }, 'Yes', 'true'],
])('%j takes %j', (type, text, value) => {
  expect(parseValue(text, type)).toEqual({ value });
});

it.each<[ValueType, string, string]>([
  [{ type: 'string', length: 2 }, 'abc', 'longer than 2'],
  [{ type: 'bigstring' }, 'a\0', 'NUL'],
  [{ type: 'integer' }, '9223372036854775808', 'too large'],
  [{ type: 'integer' }, '1.5', 'whole number'],
  [{ type: 'integer' }, '0x10', 'not a number'],
  [{ type: 'integer' }, '', 'not a number'],
  [{ type: 'integer', precision: 3 }, '1000', '3 digits'],
  [money, '1.005', '2 decimal places'],
  [money, '1000', '5 significant figures'],
  [{ type: 'decimal' }, 'NaN', 'not a number'],
  [{ type: 'decimal' }, '1,5', 'not a number'],
  [{ type: 'decimal' }, '(-5)', 'not a number'],
  [{ type: 'decimal' }, '1e999999999', 'too large'],
  [{ type: 'float' }, 'Infinity', 'not a number'],
  [{ type: 'float' }, '1e309', 'too large'],
  [{ type: 'float' }, '1e-400', 'too small'],
  [{ type: 'float' }, '9007199254740993', 'more digits'],
  [{ type: 'date' }, '1900-02-29', 'calendar'],
  [{ type: 'date' }, '0000-01-01', 'calendar'],
  [{ type: 'date' }, '03/04/2026', 'not a date'],
  [{ type: 'date' }, 'today', 'not a date'],
  [{ type: 'date' }, '2026-03-31 09:00', 'time of day'],
  [{ type: 'datetime' }, '2026-03-31 23:59:60', 'time of day'],
  [{ type: 'datetime' }, '2026-03-31 10:00+16:00', 'offset'],
  [{ type: 'trueFalse' }, 'tr', 'neither'],
])('%j refuses %j', (type, text, reason) => {
  expect(parseValue(text, type)).toEqual({ reason: expect.stringContaining(reason) as string });
});
