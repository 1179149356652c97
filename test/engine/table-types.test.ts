import { describe, expect, test } from 'vitest';
import { OWN_SEGMENT_RECORDS } from '../../src/engine/recordsets/complete.js';
import { behindTheModel } from '../support/behind-the-model.js';
import { csv, EVENTUALLY, refusal } from '../support/engine.js';
import { attributes, testAnalysis } from './analysis-support.js';

const { apply, load, run, read, values, computed, outcome, define, pool, strays, recordsets, rollback } =
  await testAnalysis();

await load(
  'Moves',
  'Account,Day,Amount\nA,2026-01-13,-30\nA,2026-01-11,100\nB,2026-01-15,7\nA,2026-01-20,-90\n,2026-01-21,1\n',
);
await load('Fees', 'Account,Day,Amount\nA,2026-01-12,-1\nC,2026-01-12,-2\n,2026-01-12,-3\n');
const moves = { name: 'in', from: 'Moves', group: ['Account'], sort: ['Day'] };
const fees = { ...moves, name: 'fee', from: 'Fees' };

describe('Calculate by Set', () => {
  const type = 'calculateBySet';

  test('reads several pipes one after another within each set, and never pairs null keys', async () => {
    expect(
      await computed(
        { type, pipes: [moves, fees] },
        {
          K: 'string = _key[1]',
          Pipe: 'string = _pipeName',
          N: 'integer = _itemNumber',
          Own: 'integer = _pipeItemNumber',
          Of: 'integer = _count',
          V: 'integer = _current.Amount',
          Next: 'integer = _this.Amount[_itemNumber + 1]',
          Fee: 'integer = fee.Amount[1]',
          Last: 'integer = last(in.Amount)',
          All: 'string = listToString(Amount)',
        },
      ),
    ).toEqual([
      'A in 1 1 4 100 -30 -1 -90 100,-30,-90,-1',
      'A in 2 2 4 -30 -90 -1 -90 100,-30,-90,-1',
      'A in 3 3 4 -90 -1 -1 -90 100,-30,-90,-1',
      'A fee 4 1 4 -1 - -1 -90 100,-30,-90,-1',
      'B in 1 1 1 7 - - 7 7',
      'C fee 1 1 1 -2 - -2 - -2',
      '- in 1 1 1 1 - - 1 1',
      '- fee 1 1 1 -3 - -3 - -3',
    ]);
  });

  test('leaves out a set that a Mandatory pipe lacks', async () => {
    const pipes = [moves, { ...fees, mandatory: true }];
    expect(await computed({ type, pipes }, { V: 'integer = _current.Amount' })).toEqual([
      '100',
      '-30',
      '-90',
      '-1',
      '-2',
      '-3',
    ]);
  });

  test('finds a neighbour after an Output Multiplier, and in a branch that guards its position', async () => {
    expect(
      await computed(
        {
          type,
          pipes: [{ ...moves, filter: { all: [{ attribute: 'Account', is: 'equals', value: 'A' }] } }],
          outputMultiplier: '1..2',
        },
        { V: 'integer = in.Amount[_itemNumber - 1]' },
      ),
    ).toEqual(['-', '-', '100', '100', '-30', '-30']);
    expect(
      await computed(
        { type, pipes: [moves] },
        { V: 'integer = if(_itemNumber > 1, in.Amount[toInteger(2 / (_itemNumber - 1))])' },
      ),
    ).toEqual(['-', '-30', '100', '-', '-']);
  });
});

describe('Merge', () => {
  const type = 'merge';

  test('gives a record for each of a Multiplier pipe, or one with nulls', async () => {
    const { records, counts } = await outcome(
      { type, pipes: [{ ...moves, multiplier: true }, fees] },
      {
        K: 'string = _key[1]',
        V: 'integer = in.Amount',
        N: 'integer = countElements(in)',
        Fee: 'integer = fee.Amount',
        Run: ['integer = _cache.Run + in.Amount', { cached: true }],
      },
    );
    expect(records).toEqual([
      'A 100 1 -1 100',
      'A -30 1 -1 70',
      'A -90 1 -1 -20',
      'B 7 1 - 7',
      'C - 0 -2 -',
      '- 1 1 - 1',
      '- - 0 -3 -',
    ]);
    expect(counts.map(({ name, records: read, matches }) => [name, read, matches])).toEqual([
      ['in', 5, { none: 2, one: 2, several: 1 }],
      ['fee', 3, { none: 2, one: 3, several: 0 }],
    ]);
  });

  test('counts the keys that a Mandatory pipe or the Output Filter drops', async () => {
    const table = { type, pipes: [moves, { ...fees, mandatory: true }], outputFilter: '_out.K == "C"' };
    const { records, counts } = await outcome(table, { K: 'string = _key[1]' });
    expect(records).toEqual(['C']);
    expect(counts[1].matches).toEqual({ none: 2, one: 3, several: 0 });
  });

  test('reads only the other pipes’ keys from a Directed pipe', async () => {
    const pipes = [fees, { ...moves, strategy: 'directed' }];
    expect(await computed({ type, pipes }, { K: 'string = _key[1]', N: 'integer = countElements(in)' })).toEqual([
      'A 3',
      'C 0',
      '- 0',
    ]);
  });

  test('a Directed pipe seeks in a large source, and a filtered recordset leaves the next its own versions', async () => {
    const count = OWN_SEGMENT_RECORDS * 3;
    await load(
      'Ledger',
      csv(
        'Ref,Net',
        Array.from({ length: count }, (_, at) => [`r${at}`, at]),
      ),
    );
    await load('Wanted', 'Ref\nr7\nr59999\nnone\n');
    const ledger = { name: 'big', from: 'Ledger', group: ['Ref'] };
    const pipes = [
      { name: 'in', from: 'Wanted', group: ['Ref'] },
      { ...ledger, strategy: 'directed' },
    ];
    expect(await computed({ type, pipes }, { K: 'string = _key[1]', V: 'integer = big.Net' })).toEqual([
      'none -',
      'r59999 59999',
      'r7 7',
    ]);
    const { rows } = await pool.query('select statement from millrace.step order by activity_id desc limit 1');
    const plan = await pool.query(`explain ${rows[0].statement.replace(/'"pg_temp"[^']*'/g, "'millrace.object_id'")}`);
    expect(JSON.stringify(plan.rows)).toMatch(/Index Scan (on|using) s\d+_k/);

    const name = await define(
      { type, defaultDataRange: 'all', pipes: [{ ...ledger, dataToRead: 'latest' }], outputFilter: '_out.V % 2 == 0' },
      { V: 'integer = big.Net' },
    );
    await run(name);
    await run(name);
    expect(new Set(await values(name, 'UID')).size).toBe(count);
  });
});

describe('Key Tolerances', () => {
  test('start each set at its smallest value, among records whose other keys are equal', async () => {
    const table = {
      type: 'merge',
      keyTolerances: [0, 2],
      pipes: [moves, fees].map((pipe) => ({ ...pipe, group: ['Account', 'Day'] })),
    };
    expect(await computed(table, { K: 'string = _key[1]', Day: 'date = _key[2]', N: 'integer = _count' })).toEqual([
      'A 2026-01-11 3',
      'A 2026-01-20 1',
      'B 2026-01-15 1',
      'C 2026-01-12 1',
      '- 2026-01-12 1',
      '- 2026-01-21 1',
    ]);
  });

  test.each([
    [[1], 'Account is of type String, so its tolerance must be 0'],
    [[0, 1], 'needs a number for each of the 1 group attribute'],
  ])('%j is refused', async (keyTolerances, message) => {
    expect(
      await refusal(define({ type: 'aggregate', keyTolerances, pipes: [moves] }, { N: 'integer = _count' })),
    ).toContain(message);
  });
});

test('a Cartesian combines records within each key, in their sort order', async () => {
  const table = { type: 'cartesian', pipes: [moves, fees, { ...fees, name: 'again' }] };
  expect(await computed(table, { V: 'integer = in.Amount', W: 'integer = fee.Amount + again.Amount' })).toEqual([
    '100 -2',
    '-30 -2',
    '-90 -2',
  ]);
  expect(await refusal(define(table, { V: 'integer = _this.Amount' }))).toContain('Name the pipe that you mean');
});

describe('multipliers', () => {
  const filter = { all: [{ attribute: 'Account', is: 'equals', expression: '_inputMultiplier' }] };

  test('the Input Multiplier repeats the reading and the sets for each element', async () => {
    const inputMultiplier = '["B", "A", "none", "B"]';
    const pipes = [{ name: 'in', from: 'Moves', filter }];
    expect(await computed({ inputMultiplier, pipes }, { V: 'integer = in.Amount' })).toEqual([
      '7',
      '-30',
      '100',
      '-90',
      '7',
    ]);
    expect(
      await computed(
        { type: 'aggregate', inputMultiplier, pipes },
        { K: 'string = _inputMultiplier', V: 'integer = sum(in.Amount)' },
      ),
    ).toEqual(['B 7', 'A -20', 'B 7']);
    expect(await computed({ type: 'calculateBySet', inputMultiplier, pipes }, { N: 'integer = _itemNumber' })).toEqual([
      '1',
      '1',
      '2',
      '3',
      '1',
    ]);
  });

  test('the Output Multiplier sees the input record, and its variables live on', async () => {
    const table = { pipes: [{ name: 'in', from: 'Fees' }], outputMultiplier: 'do($n = -in.Amount - 1, 1..$n)' };
    expect(await computed(table, { Part: 'integer = _type', Of: 'integer = $n' })).toEqual(['1 1', '1 2', '2 2']);
  });

  test('a failure names the element', async () => {
    const name = await define({ inputMultiplier: '[2, 0]' }, { V: 'decimal = 1 / _inputMultiplier' });
    expect(await refusal(run(name))).toContain('attribute V: division by zero. It was element 2');
  });
});

describe('a set that is too large to hold as a list', () => {
  const limit = (size: number) =>
    pool.query(
      behindTheModel(
        `update millrace.system set max_candidate_set_size = ${size}, revision = nextval('millrace.revision')`,
      ),
    );
  const table = { type: 'aggregate', pipes: [moves] };

  test('fails, or is cut into parts with a warning; a sum holds no list', async () => {
    await limit(2);
    expect(await computed(table, { V: 'integer = sum(in.Amount)' })).toEqual(['-20', '7', '1']);
    for (const type of ['aggregate', 'calculateBySet']) {
      const name = await define({ ...table, type }, { V: 'string = listToString(in.Amount)' });
      expect(await refusal(run(name))).toContain('the candidate set for the key "A" has 3 records');
    }
    const { records, log } = await outcome(
      { ...table, allowPartialSetProcessing: true },
      { V: 'string = listToString(in.Amount)' },
    );
    expect(records).toEqual(['100,-30', '-90', '7', '1']);
    expect(log.filter((line) => line.includes('for the key "A" has more than 2 records'))).toHaveLength(1);
    await limit(1_000_000);
  });
});

describe('a pipe', () => {
  test('keeps so many of each group, and aggregates what is left', async () => {
    const aggregates = ['count', 'distinct', 'sum', 'average', 'minimum', 'maximum', 'percent'].map((name) => ({
      name,
      attribute: 'Amount',
      function: name,
    }));
    const shorthand = Object.fromEntries(aggregates.map(({ name }) => [name, `decimal = round(in.${name}, 1)`]));
    expect(
      await computed({ pipes: [{ ...moves, maxPerGroup: 2, aggregates }] }, { K: 'string = in.Account', ...shorthand }),
    ).toEqual([
      'A 2.0 2.0 70.0 35.0 -30.0 100.0 89.7',
      'B 1.0 1.0 7.0 7.0 7.0 7.0 9.0',
      '- 1.0 1.0 1.0 1.0 1.0 1.0 1.3',
    ]);
  });

  test('passes only its chosen attributes, under their labels', async () => {
    const pipes = [{ name: 'in', from: 'Fees', attributes: [{ attribute: 'Amount', label: 'Fee' }] }];
    expect(await computed({ pipes }, { V: 'integer = in.Fee' })).toEqual(['-1', '-2', '-3']);
    expect(await refusal(define({ pipes }, { V: 'date = in.Day' }))).toContain('has no attribute "Day"');
  });

  test('gives nothing while it is disabled', async () => {
    const pipes = [
      { name: 'off', from: 'Moves', enabled: false },
      { name: 'in', from: 'Fees' },
    ];
    expect(await computed({ pipes }, { V: 'integer = _this.Amount + off.Amount + countElements(off)' })).toEqual([
      '-1',
      '-2',
      '-3',
    ]);
  });

  test.each(['pull', 'lookup'])('fails the run if Data Expected is ticked and a %s gives nothing', async (type) => {
    const filter = { all: [{ attribute: 'Amount', is: 'greaterThan', value: 0 }] };
    const name = await define(
      { pipes: [moves, { name: 'fee', from: 'Fees', type, filter, dataExpected: true }] },
      { V: 'integer = 1' },
    );
    expect(await refusal(run(name))).toContain('pipe fee: Data Expected is ticked, but the pipe gave no records');
  });
});

test('an In Memory table stores nothing, and gives the last record for each key', async () => {
  await apply({
    name: 'Totals',
    storageType: 'inMemory',
    inMemoryCacheSize: 1,
    outputFilter: '_out.Total < 5',
    pipes: [{ name: 'in', from: 'Moves' }],
    attributes: attributes({
      K: ['string = in.Account', { key: true }],
      Total: 'integer = _cacheRecord.Total + in.Amount',
      Days: 'string = _cacheRecord.Days + toString(in.Day, "d")',
    }),
  });
  const pipes = [{ name: 'in', from: 'Totals' }];
  expect(await computed({ pipes }, { K: 'string = in.K', V: 'integer = in.Total', Days: 'string = in.Days' })).toEqual([
    'A -20 131120',
    '- 1 21',
  ]);
  expect([await recordsets('Totals'), await strays()]).toEqual([[], []]);
});

describe.each(['lookup', 'merge'])('a self-updating table, through a %s', (how) => {
  test('continues each key’s UID, matches a null key, retires, and is revived by a rollback', async () => {
    const [feed, name] = [`Feed ${how}`, `Stock ${how}`];
    await load(feed, 'Sku,Qty\na,1\nb,2\n,3\n');
    const pipes = {
      lookup: [
        { name: 'in', from: feed },
        { name: 'old', from: name, type: 'lookup', index: { Sku: 'in.Sku' } },
      ],
      merge: [
        { name: 'in', from: feed, group: ['Sku'], mandatory: true },
        { name: 'old', from: name, group: ['Sku'] },
      ],
    }[how];
    await apply({
      ...{
        name,
        pipes,
        type: how === 'merge' ? 'merge' : 'calculate',
        supersedeOnPipe: 'old',
        retireWhen: '_out.Qty == 0',
      },
      attributes: attributes({ Sku: 'string = in.Sku', Qty: 'integer = old.Qty + in.Qty' }),
    });
    await run(name);
    const first = await read(name, ['Sku', 'Qty', 'UID']);
    await load(feed, 'Sku,Qty\nb,-2\nc,9\n,4\n');
    await run(name);
    expect(await read(name, ['Sku', 'Qty', 'UID'])).toEqual([
      first[0],
      ['c', '9', expect.any(String)],
      [null, '7', first[2][2]],
    ]);
    expect(await values(name, 'Qty', { history: true })).toEqual(['1', '2', '3', '0', '9', '7']);
    await rollback(name);
    expect(await read(name, ['Sku', 'Qty', 'UID'])).toEqual(first);
  });
});

test('a large self-updating run supersedes across segments', async () => {
  const feed = (from: number) =>
    csv(
      'K,V',
      Array.from({ length: OWN_SEGMENT_RECORDS + 1 }, (_, at) => [from + at, 1]),
    );
  await load('Large feed', feed(1));
  await apply({
    name: 'Large stock',
    supersedeOnPipe: 'old',
    pipes: [
      { name: 'in', from: 'Large feed' },
      { name: 'old', from: 'Large stock', type: 'lookup', index: { K: 'in.K' } },
    ],
    attributes: attributes({ K: ['integer = in.K', { primaryKey: true }], V: 'integer = old.V + in.V' }),
  });
  await run('Large stock');
  await load('Large feed', feed(6));
  await run('Large stock');
  const records = await read('Large stock', ['K', 'V', 'UID']);
  expect(records).toHaveLength(OWN_SEGMENT_RECORDS + 6);
  expect(records.slice(4, 6)).toEqual([
    ['5', '1', '5'],
    ['6', '2', '6'],
  ]);
});

test('a small In Memory Cache Size spills to disk, and gives the same result', async () => {
  const spills = async () =>
    Number(
      (await pool.query('select temp_files from pg_stat_database where datname = current_database()')).rows[0]
        .temp_files,
    );
  await load(
    'Many',
    csv(
      'K',
      Array.from({ length: 5000 }, (_, at) => [at % 2500]),
    ),
  );
  const before = await spills();
  await apply({
    name: 'Spilled',
    storageType: 'inMemory',
    inMemoryCacheSize: 1,
    pipes: [{ name: 'in', from: 'Many' }],
    attributes: attributes({ K: ['integer = in.K', { key: true }], N: 'integer = _cacheRecord.N + 1' }),
  });
  const table = { type: 'aggregate', pipes: [{ name: 'in', from: 'Spilled' }] };
  expect(await computed(table, { Keys: 'integer = _count', N: 'integer = sum(in.N)' })).toEqual(['2500 5000']);
  await expect.poll(spills, EVENTUALLY).toBeGreaterThan(before);
});
