import { describe, expect, test } from 'vitest';
import { previewExpression } from '../../src/engine/analysis/preview.js';
import { FUNCTIONS } from '../../src/expression/functions/table.js';
import { refusal } from '../support/engine.js';
import { testAnalysis } from './analysis-support.js';

const { load, run, computed, outcome, define, editAttribute, table, context, models } = await testAnalysis();

await load(
  'Sales',
  'Code,Day,Qty\nEUR,2026-01-20,1\nEUR,2026-02-20,2\nUSD,2026-02-20,3\nCHF,2026-02-20,4\n,2026-02-20,5\nEUR,,6\n',
);
await load('Rates', 'Code,From,Rate\nEUR,2026-01-01,10\nEUR,2026-02-01,20\nUSD,2026-01-01,30\n');
const sales = { name: 'in', from: 'Sales' };
const rates = { name: 'r', from: 'Rates', type: 'lookup', index: { Code: 'in.Code' } };
const withRates = (more: object, table: object = {}) => ({ pipes: [sales, { ...rates, ...more }], ...table });
const began = { all: [{ attribute: 'From', is: 'lessThanOrEqual', expression: 'in.Day' }] };

describe('On No Match', () => {
  const total = { V: 'integer = sum(r.Rate)' };

  test('warns once with the count, and the pipe reports its matches', async () => {
    const { name, log, counts } = await outcome(withRates({}), total);
    expect(log.filter((line) => line.includes('no match'))).toEqual([
      `${name}: look-up r found no match for 2 records.`,
    ]);
    expect(counts[1]).toMatchObject({ records: 3, matches: { none: 2, one: 1, several: 3 }, unmatched: [4, 5] });
  });

  test('counts records that the Output Filter drops, and not those that never use the look-up', async () => {
    const filtered = await outcome(withRates({ onNoMatch: 'allow' }, { outputFilter: 'false' }), total);
    expect(filtered.counts[1].matches).toEqual({ none: 2, one: 1, several: 3 });
    expect(filtered.log.join()).not.toContain('no match');
    const some = await outcome(withRates({ onNoMatch: 'fail' }), {
      V: 'integer = if(in.Qty < 3, sum(r.Rate))',
      W: 'integer = if(in.Qty < 4, max(r.Rate))',
    });
    expect(some.counts[1].matches).toEqual({ none: 0, one: 1, several: 2 });
  });

  test.each([total, { V: 'integer = in.Qty' }])('fails, naming the key and the record: %j', async (shorthand) => {
    const message = await refusal(run(await define(withRates({ onNoMatch: 'fail' }), shorthand)));
    expect(message).toMatch(/pipe r: look-up r found no record for the key "CHF"\. The input record.*Qty = 4/);
  });
});

test('Maximum Records per Group applies to each record’s own matches', async () => {
  const newest = { sort: ['From desc'], maxPerGroup: 1 };
  expect(await computed(withRates(newest), { V: 'integer = r.Rate' })).toEqual(['20', '20', '30', '-', '-', '20']);
  expect(await computed(withRates({ ...newest, filter: began }), { V: 'integer = r.Rate' })).toEqual([
    '10',
    '20',
    '30',
    '-',
    '-',
    '-',
  ]);
});

test('aggregates are of each record’s own matches', async () => {
  const aggregates = [{ name: 'Total', attribute: 'Rate', function: 'sum' }];
  expect(await computed(withRates({ aggregates }), { V: 'integer = r.Total' })).toEqual([
    '30',
    '30',
    '30',
    '-',
    '-',
    '30',
  ]);
  expect(await computed(withRates({ aggregates, filter: began }), { V: 'integer = r.Total' })).toEqual([
    '10',
    '30',
    '30',
    '-',
    '-',
    '-',
  ]);
});

test.each([
  ['in.Day == _NULL || r.From <= in.Day', ['10', '30', '30', '-', '-', '30']],
  ['do($limit = in.Qty * 10, if(r.Rate > $limit, $over = true), !$over)', ['10', '30', '30', '-', '-', '30']],
  ['sum(forEach($n, 1..in.Qty, r.Rate)) < 60', ['30', '30', '-', '-', '-', '-']],
  ['r.Rate > 10', ['20', '20', '30', '-', '-', '20']],
])('a Cache Extraction Filter narrows the candidates: %s', async (extractionFilter, expected) => {
  expect(await computed(withRates({ extractionFilter }), { V: 'integer = sum(r.Rate)' })).toEqual(expected);
});

test('Best Match takes the longest prefix that the Cache Extraction Filter leaves, of text or whole numbers', async () => {
  await load('Calls', 'Number,Peak\n4420711,1\n4420711,0\n4416,1\n1,1\n,1\n');
  await load('Zones', 'Prefix,Zone,Peak\n44,national,1\n4420,city,1\n442071,street,0\n');
  const zones = {
    name: 'z',
    from: 'Zones',
    type: 'lookup',
    indexType: 'best',
    index: { Prefix: 'in.Number' },
    extractionFilter: 'z.Peak == in.Peak',
  };
  const pipes = [{ name: 'in', from: 'Calls' }, zones];
  const expected = ['city', 'street', 'national', '-', '-'];
  expect(await computed({ pipes }, { V: 'string = z.Zone' })).toEqual(expected);
  expect(await computed({ pipes }, { V: 'string = first(forEach($n, [1], lookup(z).Zone))' })).toEqual(expected);
});

describe('a Multiplier look-up', () => {
  const shorthand = { Qty: 'integer = in.Qty', V: 'integer = r.Rate' };
  const each = ['1 20', '1 10', '2 20', '2 10', '3 30', '4 -', '5 -', '6 20', '6 10'];

  test('gives a record for each match in its order, or one with nulls unless it is Mandatory', async () => {
    const { records, counts } = await outcome(withRates({ multiplier: true, sort: ['Rate desc'] }), shorthand);
    expect([records, counts[1].matches]).toEqual([each, { none: 2, one: 1, several: 3 }]);
    expect(await computed(withRates({ multiplier: true, mandatory: true, filter: began }), shorthand)).toEqual([
      '1 10',
      '2 10',
      '2 20',
      '3 30',
    ]);
  });

  test('can match on an earlier attribute', async () => {
    const pipe = { multiplier: true, sort: ['Rate desc'], index: { Code: '_out.Code' } };
    expect(await computed(withRates(pipe), { Code: ['string = in.Code', { local: true }], ...shorthand })).toEqual(
      each,
    );
  });
});

describe('lookup()', () => {
  const called = withRates({ index: { Code: '$code' }, onNoMatch: 'allow' });

  test.each([
    ['sum(lookup(r, $code = in.Code).Rate) + lookup(r, $code = "USD").Rate', ['60', '60', '60', '30', '30', '60']],
    [
      'do($found = lookup(r, $code = in.Code), countElements($found) * 100 + $found.2.Rate)',
      ['220', '220', '100', '0', '0', '220'],
    ],
    ['do(if(in.Qty > 2, $found = lookup(r, $code = "USD")), $found.Rate)', ['-', '-', '30', '30', '30', '30']],
    ['sum(forEach($each, [in.Code, "USD"], max(lookup(r, $code = $each).Rate)))', ['50', '50', '60', '30', '30', '50']],
    ['do(lookup(r, $code = "USD"), r.Rate)', ['30', '30', '30', '30', '30', '30']],
  ])('%s', async (expression, expected) => {
    expect(await computed(called, { V: `integer = ${expression}` })).toEqual(expected);
  });

  test('inside a loop, it counts every call and names several values', async () => {
    const { counts } = await outcome(called, { V: 'integer = sum(forEach($code, ["USD", "XXX"], lookup(r).Rate))' });
    expect(counts[1].matches).toEqual({ none: 6, one: 6, several: 0 });
    const name = await define(called, { V: 'integer = sum(forEach($code, ["EUR"], lookup(r).Rate * 2))' });
    expect(await refusal(run(name))).toContain('r.Rate has 2 values for the key "EUR"');
  });

  test.each([
    ['lookup(in).Qty', "one of the table's look-up pipes"],
    ['lookup(r, "EUR").Rate', 'lookup takes assignments'],
    ['lookup(r, $code = "EUR")', "Add a dot and an attribute's name"],
    ['do(forEach($code, ["EUR"], $found = lookup(r)), $found.Rate)', 'a loop that has ended'],
    ['lookup(r, $code = 5).Rate', 'cannot be compared'],
  ])('%s is refused', async (expression, message) => {
    expect(await refusal(define(called, { V: `integer = ${expression}` }))).toContain(message);
  });

  test('follows a rename', async () => {
    await load('Tariffs', 'Code,Rate\nEUR,1\n');
    const name = await define(withRates({ from: 'Tariffs', index: { Code: '$c' } }), {
      V: 'integer = do($t = lookup(r, $c = in.Code), $t.Rate + lookup(r, $c = ("EUR"))[1].Rate)',
    });
    await editAttribute('Tariffs', 'Rate', { name: 'Price' });
    expect((await table(name)).attributes[0].expression).toBe(
      'do($t = lookup(r, $c = in.Code), $t.Price + lookup(r, $c = ("EUR"))[1].Price)',
    );
  });
});

test('the examples that need a table give what the reference says', async () => {
  await load('Euro', 'Code,Rate\nEUR,0.85\n');
  const pipes = [sales, { ...rates, name: 'rates', from: 'Euro', index: { Code: '$code' }, onNoMatch: 'allow' }];
  const examples = FUNCTIONS.flatMap(({ example }) => (example.given ? [example] : []));
  expect(examples).toHaveLength(2);
  for (const { expression, result } of examples) {
    expect((await computed({ pipes }, { V: `decimal = ${expression}` }))[2]).toBe(result);
  }
});

describe('where it is first used', () => {
  test('it keeps the records that the variables then chose', async () => {
    const shorthand = { A: 'integer = do($c = "USD", r.Rate)', B: 'integer = do($c = "EUR", r.Rate)' };
    expect(new Set(await computed(withRates({ index: { Code: '$c' } }), shorthand))).toEqual(new Set(['30 30']));
  });

  test.each([{ index: { Rate: '60 / (in.Qty - 1)' } }, { index: {}, extractionFilter: 'r.Rate == 60 / (in.Qty - 1)' }])(
    'it is not evaluated for a record that passes it by, and is counted once: %j',
    async (pipe) => {
      const { name, records, counts } = await outcome(withRates(pipe), {
        A: 'integer = if(in.Qty == 3, r.Rate + r.Rate)',
        B: 'integer = if(in.Qty > 1, r.Rate)',
      });
      expect(records).toEqual(['- -', '- -', '60 30', '- 20', '- -', '- -']);
      expect(counts[1].matches).toEqual({ none: 3, one: 2, several: 0 });
      const saved = await table(name);
      const { rows } = await previewExpression(context, await models.current(context), saved, saved.attributes[1]);
      expect(rows.map(({ result }) => result)).toEqual([null, null, '30', '20', null].map((text) => ({ text })));
    },
  );

  test('it can be the Input Multiplier', async () => {
    const listed = { inputMultiplier: 'distinct(r.Code)', pipes: [{ ...rates, index: {} }] };
    expect(await computed(listed, { V: 'string = _inputMultiplier' })).toEqual(['EUR', 'USD']);
    const called = { inputMultiplier: 'lookup(r, $c = "EUR").Rate', pipes: [{ ...rates, index: { Code: '$c' } }] };
    expect(await computed(called, { V: 'integer = _inputMultiplier' })).toEqual(['10', '20']);
  });
});

test('a null list and an empty one do not double a record', async () => {
  const shorthand = { V: 'integer = do($l = if(in.Qty < 3, excluded(["EUR"], [in.Code])), countElements(r))' };
  const table = withRates({ index: {}, extractionFilter: '!listContains($l, r.Code)' });
  expect(await computed(table, shorthand)).toEqual(Array(6).fill('3'));
});

test.each([
  ['in', '[in.Qty * 10, 30]', '40 50 30 30 30 30'],
  ['notIn', '1..in.Qty * 10', '50 30 - - - -'],
])('a filter’s %s takes a list from the record', async (is, expression, sums) => {
  const table = withRates({ index: {}, filter: { all: [{ attribute: 'Rate', is, expression }] } });
  expect((await computed(table, { V: 'integer = sum(r.Rate)' })).join(' ')).toBe(sums);
});

test('a failure in the Cache Extraction Filter names its record', async () => {
  const name = await define(withRates({ extractionFilter: 'r.Rate / (in.Qty - 2) > 0' }), {
    V: 'integer = sum(r.Rate)',
  });
  expect(await refusal(run(name))).toMatch(/Cache Extraction Filter: division by zero.*Qty = 2,/);
});

test.each([
  ['lessThan', 'N desc'],
  ['lessThanOrEqual', 'N desc'],
  ['greaterThan', 'N'],
  ['greaterThanOrEqual', 'N'],
])('the nearest record that is %s a value is the one that sorting the matches gives', async (is, first) => {
  await load(`Asked ${is}`, 'K,N\na,0\na,1\na,2\na,3\na,5\na,9\na,\nb,2\nc,2\n');
  await load(`Steps ${is}`, 'K,N,Id,G\na,2,1,x\na,,2,x\na,5,3,y\na,2,4,x\nb,2,5,x\na,1,6,y\na,3,7,x\na,2,8,y\n');
  const bound = { attribute: 'N', is, expression: 'in.N' };
  const rest = { attribute: 'Id', is: 'notEquals', value: 7 };
  const found = (group: string[], sort: string[], all: object[]) => {
    const steps = { name: 's', from: `Steps ${is}`, type: 'lookup', index: { K: 'in.K' }, maxPerGroup: 1 };
    const pipes = [
      { name: 'in', from: `Asked ${is}` },
      { ...steps, group, sort, filter: { all } },
    ];
    return computed({ pipes }, { V: 'string = listToString(s.Id)' });
  };
  for (const [group, sort] of [
    [[], [first]],
    [['G'], [first, 'Id desc']],
  ]) {
    // A bound inside a group of its own is not recognised, and so takes the general way.
    const sorted = await found(group, sort, [{ any: [bound] }, rest]);
    expect(new Set(sorted).size).toBeGreaterThan(2);
    expect(await found(group, sort, [bound, rest])).toEqual(sorted);
  }
});
