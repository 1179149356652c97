import { describe, expect, test } from 'vitest';
import { refusal } from '../support/engine.js';
import { attributes, testAnalysis } from './analysis-support.js';

const { apply, load, run, read, computed, define, pool } = await testAnalysis();

await load('Moves', 'Account,Amount\nA,-30\nA,100\nB,7\n,5\n');
await load('Fees', 'Account,Amount\nA,1\nB,9\nC,50\n');
const moves = { name: 'in', from: 'Moves' };
const grouped = { ...moves, group: ['Account'] };
const fees = { ...grouped, name: 'fee', from: 'Fees' };
const where = (attribute: string, is: string, more: object) => ({ all: [{ attribute, is, ...more }] });

test.each([
  [where('Account', 'in', { expression: '["A", "Z"]' }), '-30 100'],
  [where('Account', 'notIn', { expression: 'split("a,z", ",")', ignoreCase: true }), '7 5'],
  [where('Account', 'in', { expression: '"B"' }), '7'],
  [where('Account', 'notIn', { expression: '_NULL' }), '-30 100 7 5'],
  [where('Amount', 'in', { expression: '[5, 7.0, 7.5]' }), '7 5'],
])('a pull pipe’s filter takes a list from an expression: %j', async (filter, amounts) => {
  expect((await computed({ pipes: [{ ...moves, filter }] }, { V: 'integer = in.Amount' })).join(' ')).toBe(amounts);
});

test('_this spans several Multiplier pipes', async () => {
  const pipes = [grouped, fees].map((pipe) => ({ ...pipe, multiplier: true, mandatory: true }));
  expect(await computed({ type: 'merge', pipes }, { V: 'integer = sum(_this.Amount)' })).toEqual(['71', '71', '16']);
});

test('with Key Tolerances, a Directed pipe adds no set of its own', async () => {
  const pipes = [moves, { ...fees, strategy: 'directed' }].map((pipe) => ({ ...pipe, group: ['Amount'] }));
  const shorthand = { K: 'integer = _key[1]', N: 'integer = _count' };
  expect(await computed({ type: 'merge', keyTolerances: [4], pipes }, shorthand)).toEqual([
    '-30 1',
    '1 2',
    '7 2',
    '100 1',
  ]);
});

test.each([
  ['a fold', {}, 'max([0, ifNull(_cache.V, first(in.Amount)) + in.Amount[_itemNumber + 1]])', '70 70 7 5'],
  ['an Output Multiplier', { outputMultiplier: '[1]' }, 'in.Amount[_itemNumber - 1] + last(in.Amount)', '100 70 7 5'],
])('with %s, a position in a set needs no list', async (_, more, expression, wanted) => {
  const table = { type: 'calculateBySet', pipes: [grouped], ...more };
  expect((await computed(table, { V: [`integer = ${expression}`, { cached: true }] })).join(' ')).toBe(wanted);
  const { rows } = await pool.query('select statement from millrace.step order by activity_id desc limit 1');
  expect(rows[0].statement).not.toContain('array_agg');
});

describe('an In Memory table', () => {
  const key: [string, object] = ['string = in.Account', { key: true }];

  test.each([
    [{ T: 'integer = max([0, _cacheRecord.T]) + in.Amount', K: key }, 'A 100,B 7,- 5'],
    [{ K: key, T: 'integer = if(_cacheRecord == _NULL, 1, _cacheRecord.T + 1)' }, 'A 2,B 1,- 1'],
    [{ K: key, N: 'integer = cache(1, _cacheValue + 1)', T: 'integer = _cacheRecord.T + _out.N' }, 'A 3,B 3,- 4'],
  ])('carries a record for each key: %j', async (shorthand, wanted) => {
    const from = await define({ storageType: 'inMemory', pipes: [moves] }, shorthand);
    expect((await computed({ pipes: [{ from }] }, { K: 'string = in.K', T: 'integer = in.T' })).join()).toBe(wanted);
  });

  test('ties a Daily table to its period only if its own pipes do', async () => {
    const daily = async (filter?: object) => {
      const from = await define(
        { storageType: 'inMemory', pipes: [{ ...moves, filter }] },
        { V: 'integer = in.Amount' },
      );
      return define({ period: 'daily', startDate: '2026-01-01', pipes: [{ from }] }, { V: 'integer = in.V' });
    };
    expect(await refusal(daily())).toContain('Nothing ties this pipe to the period');
    await daily(where('Amount', 'equals', { expression: 'datePart(_fromDate, _DAY)' }));
  });
});

test('an Input Multiplier of dates does not tie a pipe that ignores it', async () => {
  const table = { period: 'daily', startDate: '2026-01-01', inputMultiplier: '[_fromDate]', pipes: [moves] };
  expect(await refusal(define(table, { V: 'integer = in.Amount' }))).toContain('Nothing ties this pipe');
});

test.each([
  ['Directed', 'merge', { group: ['Account'], strategy: 'directed' }],
  ['Filtered', 'aggregate', { type: 'lookup', filter: where('Account', 'equals', { expression: '_key[1]' }) }],
])('a null key is superseded through a %s pipe', async (name, type, old) => {
  await apply({
    ...{ name, type, supersedeOnPipe: 'old' },
    pipes: [
      { ...grouped, dataToRead: 'latest' },
      { name: 'old', from: name, ...old },
    ],
    attributes: attributes({ Account: 'string = _key[1]', Total: 'integer = old.Total + sum(in.Amount)' }),
  });
  await run(name);
  await run(name);
  expect((await read(name, ['Account', 'Total'])).map(String).sort()).toEqual([',10', 'A,140', 'B,14']);
});

test.each([
  [
    'cartesian',
    [moves, { name: 'fee', from: 'Fees' }],
    '1 / (in.Amount + fee.Amount - 109)',
    /in: .*Amount = 100,.*fee: .*Amount = 9,/,
  ],
  ['merge', [{ ...grouped, multiplier: true }], '1 / (in.Amount - 100)', /The input record, .*Amount = 100,/],
  [
    'calculate',
    [{ ...grouped, aggregates: [{ name: 'Sum', attribute: 'Amount', function: 'sum' }] }],
    '1 / (in.Sum - 70)',
    /The group's first record, .*Account = "A"/,
  ],
])('a failure in a %s names the records that made it', async (type, pipes, expression, named) => {
  expect(await refusal(run(await define({ type, pipes }, { V: `decimal = ${expression}` })))).toMatch(named);
});

test('a table with only a look-up holds imported data', async () => {
  await apply({ name: 'Held', pipes: [{ ...moves, type: 'lookup' }], attributes: attributes({ N: 'integer' }) });
  await load('Held', 'N\n1\n');
  expect(await computed({ pipes: [{ from: 'Held' }] }, { V: 'integer = in.N' })).toEqual(['1']);
});
