import { describe, expect, test } from 'vitest';
import { previewExpression } from '../../src/engine/analysis/preview.js';
import { refusal } from '../support/engine.js';
import { testAnalysis } from './analysis-support.js';

const { load, run, computed, outcome, define, modelFiles, models, context, table, pool } = await testAnalysis();

await load('Moves', 'Account,Amount\nA,100\nB,7\nA,-130\nA,\nB,1\nA,50\n');
await load('Tiers', 'From,Name,Bonus\n-1000,overdrawn,0\n0,plain,1\n100,gold,10\n');
await modelFiles.apply(context, 'millrace: 1\nsequences: [{ name: Batches }]', 'model.yaml');
const moves = { name: 'in', from: 'Moves' };
const bySet = (...pipes: object[]) => ({ type: 'calculateBySet', pipes: [{ ...moves, group: ['Account'] }, ...pipes] });
const cached = (text: string): [string, object] => [text, { cached: true }];
const tier = (expression: string) => ({
  ...{ name: 't', from: 'Tiers', type: 'lookup', sort: ['From desc'], maxPerGroup: 1 },
  filter: { all: [{ attribute: 'From', is: 'lessThanOrEqual', expression }] },
});

describe('_cache', () => {
  test.each([
    'integer = _cache.V + _current.Amount',
    'integer = _current.Amount + ifNull(_cache.V, 0)',
    'decimal = _cache.V - -_current.Amount',
  ])('a plain running sum needs no function: %s', async (expression) => {
    expect(await computed(bySet(), { V: cached(expression) })).toEqual(['100', '-30', '-30', '20', '7', '8']);
    const { rows } = await pool.query('select statement from millrace.step order by activity_id desc limit 1');
    expect(rows[0].statement).not.toContain('"run_');
  });

  test('rounds at each step where the attribute has Decimal Places', async () => {
    const V: [string, object] = ['decimal = _cache.V + 0.4', { cached: true, decimalPlaces: 0 }];
    expect(await computed(bySet(), { V })).toEqual(['0', '0', '0', '0', '0', '0']);
  });

  test('attributes can depend on each other’s previous values, through variables and loops', async () => {
    expect(
      await computed(bySet(), {
        Opening: 'integer = do($before = _cache.Closing, $before)',
        Amount: cached('integer = _current.Amount'),
        Was: 'integer = _cache.Amount',
        Closing: cached('integer = do(forEach($n, [$before, _out.Amount], $sum = $sum + $n), max([0, $sum]))'),
        Floored: 'trueFalse = $sum != _out.Closing',
        Step: 'integer = _out.Closing - _cache.Closing',
      }),
    ).toEqual([
      '- 100 - 100 f 100',
      '100 -130 100 0 t -100',
      '0 - -130 0 f 0',
      '0 50 - 50 f 50',
      '- 7 - 7 f 7',
      '7 1 7 8 f 1',
    ]);
  });

  test('a later attribute’s previous value can be read, and a filtered record still counts', async () => {
    const shorthand = {
      Was: 'integer = _cache.Amount',
      Amount: cached('integer = _current.Amount'),
      Total: cached('integer = _cache.Total + _out.Amount'),
    };
    expect(await computed({ ...bySet(), outputFilter: '_itemNumber == _count' }, shorthand)).toEqual([
      '- 50 20',
      '7 1 8',
    ]);
  });

  test('a look-up can depend on the carried value, and feed it', async () => {
    const { records, counts } = await outcome(bySet(tier('_cache.V + 0')), {
      V: cached('integer = _cache.V + _current.Amount + t.Bonus'),
      Tier: 'string = t.Name',
    });
    expect(records).toEqual(['101 plain', '-19 gold', '-19 overdrawn', '31 overdrawn', '8 plain', '10 plain']);
    expect(counts[1].matches).toEqual({ none: 0, one: 6, several: 0 });
  });

  test('a look-up can follow the carried value, or feed it from the input', async () => {
    expect(
      await computed(bySet(tier('_out.V')), {
        V: cached('integer = _cache.V + _current.Amount'),
        Tier: 'string = t.Name',
      }),
    ).toEqual([...['100 gold', '-30 overdrawn', '-30 overdrawn', '20 plain', '7 plain', '8 plain']]);
    expect(await computed(bySet(tier('_current.Amount')), { V: cached('integer = _cache.V * 2 + t.Bonus') })).toEqual([
      '10',
      '20',
      '40',
      '81',
      '1',
      '3',
    ]);
  });

  test('a sequence is drawn from only where the expression reaches it', async () => {
    expect(await computed(bySet(), { V: cached('integer = ifNull(_cache.V, nextValue("Batches"))') })).toEqual([
      '1',
      '1',
      '1',
      '1',
      '2',
      '2',
    ]);
  });

  test('a failure names the attribute and the record', async () => {
    const name = await define(bySet(), {
      Before: 'integer = _cache.V',
      V: cached('integer = round(100 / (_out.Before + _current.Amount + 129))'),
    });
    await load('Moves', 'Account,Amount\nA,-29\nA,-130\n');
    expect(await refusal(run(name))).toMatch(/attribute V: division by zero\. The input record.*Amount = -130/);
    await load('Moves', 'Account,Amount\nA,100\nB,7\nA,-130\nA,\nB,1\nA,50\n');
  });

  test('the preview shows the first records, each after the one before', async () => {
    const defined = await table(await define(bySet(), { V: cached('integer = max([0, _cache.V + _current.Amount])') }));
    const { rows } = await previewExpression(context, await models.current(context), defined, defined.attributes[0]);
    expect(rows.map(({ result }) => result.text)).toEqual(['100', '0', '0', '50', '7']);
    expect(rows[1].inputs).toEqual([{ label: '_current.Amount', text: '-130' }]);
  });

  test.each([
    [bySet(), { V: 'integer = _cache.V' }, 'Tick Cached on "V"'],
    [{ pipes: [moves] }, { V: 'integer = _cache.V' }, '_cache can be used only in a Merge'],
    [{ pipes: [moves] }, { V: 'integer = _cacheRecord.V' }, 'only in an In Memory table'],
    [{ pipes: [moves] }, { V: 'integer = _cacheValue' }, 'only inside cache()'],
    [{ pipes: [moves] }, { V: 'integer = _current.Amount' }, 'only in a Calculate by Set'],
  ])('is refused where it has no meaning: %#', async (given, shorthand, message) => {
    expect(await refusal(define(given, shorthand))).toContain(message);
  });
});

describe('cache()', () => {
  const plain = { pipes: [moves] };

  test.each([
    ['cache("calls", _cacheValue + 1)', ['1', '2', '3', '4', '5', '6']],
    ['cache(in.Account, _cacheValue + in.Amount)', ['100', '7', '-30', '-30', '8', '20']],
    ['if(in.Amount > 0, cache(in.Account, _cacheValue + 1))', ['1', '1', '-', '-', '2', '2']],
    ['do(cache(in.Account, $was = _cacheValue, in.Amount), $was)', ['-', '-', '100', '-130', '7', '-']],
    ['countElements(cache(in.Account, addElement(_cacheValue, 1)))', ['1', '1', '2', '3', '2', '4']],
    ['last(forEach($key, [in.Account, "A"], cache($key, _cacheValue + 1)))', ['2', '3', '5', '7', '8', '10']],
  ])('%s', async (expression, expected) => {
    expect(await computed(plain, { V: `integer = ${expression}` })).toEqual(expected);
  });

  test('calls in several attributes share their values, in the records’ order', async () => {
    expect(
      await computed(plain, {
        OfA: 'integer = cache("A")',
        Doubled: 'integer = in.Amount * 2',
        Own: 'integer = cache(in.Account, _cacheValue + _out.Doubled)',
      }),
    ).toEqual(['- 200 200', '200 14 14', '200 -260 -60', '-60 - -60', '-60 2 16', '-60 100 40']);
  });
});

test('_cache and _cacheRecord each follow their own previous record', async () => {
  const attributes = [
    { name: 'Sign', type: 'trueFalse', key: true, expression: '_current.Amount > 5' },
    { name: 'Total', type: 'integer', expression: 'max([-1000, _cacheRecord.Total + _current.Amount])' },
    { name: 'InSet', type: 'integer', cached: true, expression: '_cache.InSet + 1' },
    { name: 'Alike', type: 'integer', expression: '_cacheRecord.Alike + 1' },
    { name: 'Was', type: 'integer', expression: '_cacheRecord.InSet' },
  ];
  const apply = (...more) =>
    modelFiles.apply(
      context,
      JSON.stringify({
        millrace: 1,
        tables: [{ name: 'Both', storageType: 'inMemory', ...bySet(), attributes: [...attributes, ...more] }],
      }),
      'model.yaml',
    );
  await apply();
  const V = 'string = in.Total + " " + in.InSet + " " + in.Alike + " " + in.Was';
  expect((await computed({ pipes: [{ name: 'in', from: 'Both' }] }, { V })).sort()).toEqual([
    '-129 2 3 3',
    '157 1 3 4',
  ]);
  const mixed = { name: 'X', type: 'integer', cached: true, expression: '_cache.X * 2 + _cacheRecord.X' };
  expect(await refusal(apply(mixed))).toContain('cannot use both _cacheRecord and _cache');
});

test('cache() can decide how many records the Output Multiplier makes', async () => {
  const outputMultiplier = '1..cache(in.Account, $seen = _cacheValue, _cacheValue + 1)';
  const made = await computed({ pipes: [moves], outputMultiplier }, { V: 'string = in.Account + _type + $seen' });
  expect(made.join(' ')).toBe('A1 B1 A11 A21 A12 A22 A32 B11 B21 A13 A23 A33 A43');
});

test.each(['[2 + 5, (50)]', '7..50'])('between takes its ends from %s', async (expression) => {
  const filter = { all: [{ attribute: 'Amount', is: 'between', expression }] };
  expect(await computed({ pipes: [{ ...moves, filter }] }, { V: 'integer = in.Amount' })).toEqual(['7', '50']);
});
