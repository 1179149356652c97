import { describe, expect, test } from 'vitest';
import { FUNCTIONS } from '../../src/expression/functions/table.js';
import { testDatabase } from '../support/database.js';
import { evaluator, type Given } from './harness.js';

const { evaluate } = evaluator((await testDatabase()).pool);

function gives(title: string, given: Given, cases: [string, string | null | RegExp][]) {
  describe(title, () => {
    test.each(cases)('%s gives %s', async (text, expected) => {
      const result = await evaluate(text, given);
      if (expected instanceof RegExp) expect(result).toMatch(expected);
      else expect(result).toBe(expected);
    });
  });
}

const ZERO = 'fails: division by zero';
const LONG = `(in.i / in.j${' * in.i'.repeat(30)})`;

gives(
  "each function's example",
  {},
  // Those that need a table are run by test/engine/look-ups.test.ts.
  FUNCTIONS.flatMap(({ example }) => (example.given ? [] : [[example.expression, example.result]])),
);

gives('syntax', { in: { i: 4, 'first name': 'Ada' } }, [
  ['2 + 3 * 4', '14'],
  ['(2 + 3) * 4', '20'],
  ['10 - 3 - 2', '5'],
  ['10 - (3 - 2)', '9'],
  ['2 ^ 3 ^ 2', '512'],
  ['-2 ^ 2', '-4'],
  ['2 ^ -1', '0.5'],
  ['1 - -1', '2'],
  ['--in.i', '4'],
  ['true || false && false', 'true'],
  ['1 < 2 == 2 < 3', 'true'],
  ['1 /* one */ + // more\n 2', '3'],
  ['/**/ 1 /***/ + /* * / **/ 2 /*/ 3 */', '3'],
  ['IF(TRUE, IN.I, _null)', '4'],
  ['in."FIRST name" + in.\'first name\'', 'AdaAda'],
  [String.raw`'it\'s' + "\"\n\t\\" + "\d"`, 'it\'s"\n\t\\\\d'],
  ['"// not a comment"', '// not a comment'],
]);

gives('arithmetic', { in: { i: 7, j: 0, d: '1.10', f: '0.30000000000000004', wide: '1'.padEnd(30, '0') } }, [
  ['7 / 2', '3.5'],
  ['0.1 + 0.2 == 0.3', 'true'],
  ['2 / 3', '0.66666666666666666667'],
  ['1000000000000 / 3', '333333333333.33333333333333333333'],
  ['1.05 ^ 10', '1.62889462677744140625'],
  ['2 ^ 0.5', /^1\.41421356237309504880?$/],
  ['2 ^ 100', String(2n ** 100n)],
  ['-7 % 4', '-3'],
  ['7.5 % 2', '1.5'],
  ['9007199254740993 + 2', '9007199254740995'],
  ['9223372036854775808 + 1', '9223372036854775809'],
  ['2147483647 + 1', '2147483648'],
  ['9223372036854775807 + 1', /^fails: overflow/],
  ['in.wide * in.i', '7'.padEnd(30, '0')],
  ['in.d * in.i', '7.70'],
  ['in.i / in.j', ZERO],
  ['in.i % in.j', ZERO],
  ['in.f / in.j', ZERO],
  ['0 ^ -1', /^fails: a power has no answer/],
  ['in.f * 2', '0.6000000000000001'],
  ['(in.f + 7) % 2', '1.3'],
  ['"" + in.f', '0.30000000000000004'],
  ['(3 > 2) + 1', '2'],
  ['true / 4', '0.25'],
  ['round(2.5)', '3'],
  ['round(-2.5)', '-3'],
  ['round(-1.005, 2)', '-1.01'],
  ['round(1250, -2)', '1300'],
  ['round(in.f * 0 + 2.5)', '3'],
  ['round(1.5, _NULL)', null],
  ['toInteger(7.9)', '7'],
  ['toInteger(" -12.7 ")', '-12'],
  ['toInteger("NaN")', 'fails: "NaN" is not a number'],
  ['toInteger(in.s)', null],
  ['abs(_NULL)', null],
]);

gives('nulls', { in: { i: 4 } }, [
  ['in.j + in.i', '4'],
  ['in.j - in.i', '-4'],
  ['in.i - in.j', '4'],
  ['in.j + in.d', null],
  ['in.j - in.j + in.j', null],
  ['in.j - in.i + in.j - in.i', '-8'],
  ['_NULL - 4', '-4'],
  ['_NULL + _NULL', null],
  ['-in.j', null],
  ['in.j * 4', null],
  ['in.j / 0', null],
  ['4 % in.j', null],
  ['in.j ^ 0', null],
  ['_NULL == _NULL', 'true'],
  ['in.j == in.d', 'true'],
  ['in.j == 0', 'false'],
  ['in.j != 0', 'true'],
  ['"" != _NULL', 'true'],
  ['in.day == _NULL', 'true'],
  ['in.j < 1', 'false'],
  ['in.j >= in.j', 'false'],
  ['!(_NULL < 1)', 'true'],
  ['!_NULL', 'true'],
  ['_NULL || 0', 'false'],
  ['0.5 && "text"', 'true'],
  ['if(in.s, 1, 2)', '2'],
]);

gives('text and dates', { in: { s: 'B', t: 'a', d: '1.50', day: '2026-03-01', time: '2026-03-01 17:05:09Z' } }, [
  ['"No. " + 12 + _NULL', 'No. 12'],
  ['1 + 2 + "x" + 1 + 2', '3x12'],
  ['in.s + in.d + true', 'B1.50true'],
  ['in."first name" + in."first name"', ''],
  ['"" + in.day + "_" + in.time', '20260301_20260301.170509'],
  ['in.s < in.t', 'true'],
  ['in.s == "b"', 'false'],
  ['max([in.s, in.t])', 'a'],
  ['in.day == in.time', 'true'],
  ['in.time > in.day', 'false'],
  ['in.time <= in.day', 'true'],
]);

gives('branches', { in: { i: 4, j: 0, day: '2026-03-01', time: '2026-03-01 17:05:09Z' }, net: 0 }, [
  ['if(0, "y", "n")', 'n'],
  ['if(false, 1)', null],
  ['if(in.i > 5, 1 / 0, 2)', '2'],
  ['if(in.i < 5, 1 / 0, 2)', ZERO],
  ['if(in.i > 5, 1 % _out.Net, 2)', '2'],
  ['if(in.i > 5, 1 / if(true, 0, in.i), 2)', '2'],
  ['if(in.i > 5, 9223372036854775807 + 1, 2)', '2'],
  ['if(in.i > 5, toInteger("x"), 2)', '2'],
  ['if(in.i > 5, 0 ^ -1, 2)', '2'],
  ['in.i > 5 && 1 / 0 > 1', 'false'],
  ['in.i < 5 || 1 / 0 > 1', 'true'],
  ['ifNull(in.i, 1 / 0)', '4'],
  ['ifNull(in.d, "none", "some")', 'none'],
  ['ifNull(in.i, "none", "some")', 'some'],
  [`if(in.j != 0, ${LONG} + in.d, -1)`, '-1'],
  [`if(in.j == 0, -1, if(in.i / in.j > 1, ${LONG} + in.d))`, '-1'],
  [`ifNull(in.i, ${LONG} + in.d)`, '4'],
  [`if(in.j != 0, ifNull(in.d, ${LONG} + in.d), -1)`, '-1'],
  [`if(in.j == 0, ${LONG} + in.d, -1)`, ZERO],
  ['"is " + if(in.i > 1, 12, "none")', 'is 12'],
  ['"" + if(in.i > 1, in.day, in.time)', '20260301'],
  ['if(in.i > 1, true, 2.5) + 1', '2'],
  ['!if(in.i > 1, 0, "text")', 'true'],
]);

const MANY = [
  { n: 5, amount: '0.10', s: 'a', b: true, f: 1.5 },
  { n: null, amount: '0.20', s: 'B', b: false, f: 2 },
  { n: 2, amount: '0.70', s: null, b: true },
];

gives('lists', { in: { i: 2 }, many: MANY }, [
  ['sum(many.n)', '7'],
  ['sum(many.amount)', '1.00'],
  ['sum(many.b)', '2'],
  ['average(many.n)', '3.5'],
  ['average(many.amount)', '0.33333333333333333333'],
  ['average(many.f)', '1.75'],
  ['min(many.s) + max(many.s)', 'Ba'],
  ['"" + min(many.b) + max(many.b)', 'falsetrue'],
  ['first(many.s)', 'a'],
  ['last(many.s)', null],
  ['last(many.n)', '2'],
  ['countElements(many)', '3'],
  ['countElements(many.n)', '3'],
  ['many.amount[2] + many[3].amount + many.1.amount + many.amount.1', '1.10'],
  ['many.s[in.i]', 'B'],
  ['many.n[0]', null],
  ['many.n[4]', null],
  ['many.n[in.j]', null],
  ['many.n[99999999999999999999]', null],
  ['many.n', 'fails: many has 3 records'],
  ['if(in.i > 5, many.n, 0)', '0'],
  ['sum(if(in.i > 1, many.n, many.amount))', '7'],
  ['countElements(if(in.i > 5, many.n))', '0'],
  ['if(in.i > 1, [1, 2], 3)[2]', '2'],
  ['["a", "b"][in.i]', 'b'],
  ['[5] * 2', '10'],
  ['[] == _NULL', 'true'],
  ['sum([])', null],
  ['average([])', null],
  ['last([])', null],
  ['average([_NULL, in.j])', null],
  ['max([0, in.j, 1.5])', '1.5'],
  [`sum([${Array.from({ length: 3000 }, (_, index) => index + 1).join(',')}])`, '4501500'],
  ['countElements(_NULL)', '0'],
  ['countElements(in.j)', '0'],
  ['countElements("x")', '1'],
  ['countElements(in)', '1'],
  ['sum(in.i) + first(in.i) + in.i[1] + in[1].i', '8'],
  ['in.i[2]', null],
]);

gives('an empty list', { many: [] }, [
  ['many.n', null],
  ['countElements(many.n)', '0'],
  ...['sum', 'average', 'min', 'max', 'first', 'last'].map((name): [string, null] => [`${name}(many.n)`, null]),
  ['ifNull(many.n, 0)', '0'],
  ['sum(ifNull(many.n, [1, 2]))', '3'],
]);

gives('internal variables', { in: { i: 2 }, many: [{ n: 9 }], net: '1.5' }, [
  ['many.n + _out.net', '10.5'],
  ['_key[1] + _key.1 + _count', 'K1K13'],
  ['_this.i + i + _this[1].i', '6'],
  ['countElements(_this)', '1'],
]);

gives('branches of mixed types are converted where they are used', { in: { i: 2, s: '2026-01-31' } }, [
  ['if(in.i > 1, in.i, "none") * 2 == 4', 'true'],
  ['-switch([in.i > 1, 3], "none") == -3', 'true'],
  ['round(ifNull(in.i / 3, "none"), 2) == 0.67', 'true'],
  ['datePart(if(in.i > 1, toDate(in.s), "never"), _DAY)', '31'],
  ['toInteger(if(in.i > 1, "7", today()))', '7'],
  ['if(in.i > 2, in.i, "none") * 2', /^fails: .*"none"/],
]);

gives('a Decimal serves as a whole number unless it has a fraction', { in: { i: 4 } }, [
  ['[5, 6, 7][in.i / 2]', '6'],
  ['[5, 6, 7][2.0]', '6'],
  ['getElement([5, 6, 7], toFloat(3))', '7'],
  ['sum(1..toNumber("3"))', '6'],
  ['round(1.256, toNumber("2"))', '1.26'],
  ['[5, 6, 7][in.i / 8]', /^fails: .*0\.5/],
  ['if(in.i > 9, [5, 6][3 / 2], 1)', '1'],
]);

gives('null is the empty list', { many: [] }, [
  ['listToString(_NULL)', ''],
  ['listToString(many.n)', ''],
]);

gives('dateAdd inside dateAdd', { in: { s: '2028-02-10' } }, [
  ['dateAdd(dateAdd(dateTrunc(toDate(in.s), _MONTH), _MONTH, 1), _DAY, -1)', '2028-02-29'],
  [`${'dateAdd('.repeat(30)}toDate(in.s)${', _DAY, 1)'.repeat(30)}`, '2028-03-11'],
  ['dateAdd(dateAdd(toDate("9999-11-30"), _MONTH, 1), _DAY, 2)', /^fails: overflow: 9999-12-30 plus 2/],
]);

gives('a Date from a mixed list stays a Date', { in: { s: '2026-01-31' } }, [
  ['"" + dateAdd([toDate(in.s), "a"][1], _MONTH, 1)', '20260228'],
  ['"" + dateTrunc(if(in.s != "", toDate(in.s), "a"), _MONTH)', '20260101'],
  ['"" + dateAdd([toDate(in.s), "a"][1], _HOUR, 1)', '20260131.010000'],
  ['"" + dateAdd([toDate("20260131.101112"), "a"][1], _DAY, 1)', '20260201.101112'],
  ['dateDiff([toDate(in.s), "a"][1], dateAdd([toDate(in.s), 1][1], _WEEK, 1), _DAY)', '7'],
  ['dateAdd([toDate(in.s), "a"][3], _DAY, 1) == _NULL', 'true'],
  ['"" + dateAdd([toDate(in.s), "a"][2], _DAY, 1)', /^fails: "a"/],
]);
