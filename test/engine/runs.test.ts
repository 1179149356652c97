import { describe, expect, test } from 'vitest';
import { refusal, testEngine } from '../support/engine.js';

const engine = await testEngine();
const { apply, edit, editAttribute, load, run, read, values, rollback, statuses, strays, hold, lastActivity } = engine;

const number = (name, expression) => ({ name, type: 'integer', expression });
const copy = (name, from, more = {}) => ({ name, pipes: [{ from }], attributes: [number('N', 'in.N')], ...more });
const built = (log) => log.flatMap((line) => /^(\w+): \d/.exec(line)?.[1] ?? []);

test('upstream tables run once each, and only when out of date or forced', async () => {
  await load('Root', 'N\n1\n');
  const pipes = [{ from: 'West' }, { from: 'East' }];
  const top = { name: 'Top', type: 'merge', pipes, attributes: [number('N', 'sum(_this.N)')] };
  await apply(copy('Mid', 'Root'), copy('West', 'Mid'), copy('East', 'Mid'), top);
  const ran = async (options) => built(await run('Top', options)).sort();
  const everything = ['East', 'Mid', 'Top', 'West'];
  expect(await ran()).toEqual(everything);
  expect(await run('Top')).toContain('Mid is up to date, and was skipped.');
  expect(await ran({ force: true })).toEqual(everything);

  await edit('West', (table) => ({ ...table, description: 'Words change no number.' }));
  expect(await ran()).toEqual(['Top']);
  await editAttribute('West', 'N', { expression: 'in.N * 10' });
  expect([await ran(), await values('Top', 'N')]).toEqual([['Top', 'West'], ['11']]);
  await load('Root', 'N\n2\n');
  expect([await ran(), await values('Top', 'N')]).toEqual([everything, ['22']]);
  await rollback('Root');
  expect([await ran(), await values('Top', 'N')]).toEqual([everything, ['11']]);
  await load('East', 'N\n500\n', { force: true });
  expect([await ran(), await values('Top', 'N')]).toEqual([['East', 'Top'], ['11']]);
  await rollback('Root');
  expect([await ran(), await values('Top', 'N')]).toEqual([everything, []]);
});

test('a table of imported data does not run, and a ring is named', async () => {
  await load('Plain', 'N\n1\n');
  expect(await refusal(run('Plain'))).toContain('Plain has no pull pipe');
  expect(await refusal(apply(copy('Hen', 'Egg'), copy('Egg', 'Hen')))).toContain('ring: Hen → Egg → Hen');
});

describe('a failure', () => {
  test('names the table, attribute, cause and record, and stops what follows', async () => {
    await load('Bills', 'Name,Total,People\nlunch,10,2\n');
    const attributes = [number('N', 'in.People'), number('Each', 'in.Total / _out.N')];
    await apply(copy('Shares', 'Bills', { attributes }), copy('After', 'Shares'));
    await run('After');
    await load('Bills', 'Name,Total,People\ntea,4,2\nsupper,9,0\n');
    expect(await refusal(run('After'))).toMatch(
      /Shares, attribute Each: division by zero\. .*Name = "supper", Total = 9, People = 0/,
    );
    expect([await statuses('Shares'), await statuses('After')]).toEqual([['incomplete', 'complete'], ['complete']]);
    expect(await values('Shares', 'Each', { range: 'all' })).toEqual(['5']);
    expect([(await lastActivity('run')).status, await strays()]).toEqual(['failed', []]);
  });

  test.each(
    [
      [{ attributes: [number('X', 'in.N / 2')] }, /attribute X: .*1\.5.*N = 3/],
      [{ attributes: [{ name: 'X', length: 3, expression: 'in.Word' }] }, /attribute X: .*"three".*N = 3/],
      [{ attributes: [number('X', 'in.N * 4000000000000000000')] }, /attribute X: overflow.*N = 3/],
      [{ outputFilter: '1 / (in.N - 3) > 0' }, /Output Filter: division by zero.*N = 3/],
      [{ type: 'aggregate' }, /attribute N: in\.N has 2 values/],
      [{ attributes: [{ ...number('N', '7'), primaryKey: true }] }, /N is the primary key of Bad\d+, but 2 .* "7"/],
      [
        { pipes: [{ from: 'Words' }, { name: 'all', from: 'Words', type: 'lookup' }], outputFilter: 'all.N > 0' },
        /all\.N has 2 values/,
      ],
    ].map((each, at) => [at, ...each]),
  )('of kind %i is explained', async (at, table, message) => {
    await load('Words', 'N,Word\n2,two\n3,three\n');
    await apply(copy(`Bad${at}`, 'Words', table));
    expect(await refusal(run(`Bad${at}`))).toMatch(message);
    expect([await statuses(`Bad${at}`), await strays()]).toEqual([['incomplete'], []]);
  });

  test('in a saved expression is refused before anything runs', async () => {
    await load('Fine', 'N\n1\n');
    await apply(copy('Typo', 'Fine'));
    await editAttribute('Typo', 'N', { expression: 'in.M' });
    expect(await refusal(run('Typo'))).toContain('Typo, attribute N');
    expect(await statuses('Typo')).toEqual([]);
  });
});

describe('a table that adds up', () => {
  async function ledger(name, days, more = {}) {
    for (const day of days) await load(`${name}Days`, `N\n${day}\n`);
    await apply(copy(name, `${name}Days`, { defaultDataRange: 'all', ...more }));
  }

  test('reads each recordset once, and again after a rollback', async () => {
    await ledger('Once', ['1', '', '2\n3']);
    await run('Once');
    await run('Once', { force: true });
    expect([await values('Once', 'N'), (await statuses('Once')).length]).toEqual([['1', '2', '3'], 3]);
    await rollback('Once');
    await load('OnceDays', 'N\n99\n');
    await rollback('OnceDays');
    await load('OnceDays', 'N\n4\n');
    await run('Once');
    expect(await values('Once', 'N')).toEqual(['1', '2', '3', '4']);
  });

  test('does not lose a day that failed', async () => {
    await ledger('Kept', [1, 0, 2], { attributes: [number('N', '2 / in.N')] });
    await refusal(run('Kept'));
    await editAttribute('Kept', 'N', { expression: 'if(in.N != 0, 2 / in.N)' });
    await run('Kept');
    expect(await values('Kept', 'N')).toEqual(['2', null, '1']);
  });

  test('counts nothing twice after its pipe is replaced', async () => {
    await ledger('Repiped', [1]);
    await run('Repiped');
    const pipes = [{ name: 'day', from: 'RepipedDays' }];
    await apply({ name: 'Repiped', defaultDataRange: 'all', pipes, attributes: [number('N', 'day.N')] });
    await run('Repiped');
    expect(await values('Repiped', 'N')).toEqual(['1']);
  });

  test('counts nothing twice when runs come at once', async () => {
    await ledger('Raced', [1, 2, 3]);
    await Promise.all([run('Raced'), run('Raced'), run('Raced')]);
    expect(await values('Raced', 'N')).toEqual(['1', '2', '3']);
  });

  test('counts nothing twice when runs at once share an upstream table', async () => {
    await load('Feed', 'N\n5\n');
    await apply(copy('Cleaned', 'Feed'), copy('Total', 'Cleaned', { defaultDataRange: 'all' }));
    const held = await hold('Cleaned');
    const runs = Promise.all([run('Total'), run('Total')]);
    await held.reached(2);
    await held.release();
    await runs;
    expect(await values('Total', 'N')).toEqual(['5']);
  });
});

describe('a pipe from a table to itself', () => {
  async function balance(name) {
    await load(`${name}Step`, 'N\n10\n');
    const pipes = [{ from: `${name}Step` }, { name: 'before', from: name, type: 'lookup' }];
    await apply({ name, pipes, attributes: [number('N', 'in.N + before.N')] }, copy(`${name}Seen`, name));
  }

  test('reads the last recordset, one run at a time, and does not make it out of date', async () => {
    await balance('Balance');
    await Promise.all([run('Balance'), run('Balance'), run('Balance')]);
    expect(built(await run('BalanceSeen'))).toEqual(['BalanceSeen']);
    expect(await values('Balance', 'N', { range: 'all' })).toEqual(['10', '20', '30']);
  });

  test('never builds on a recordset that is rolled back meanwhile', async () => {
    await balance('Undone');
    await run('Undone');
    const held = await hold('UndoneStep', 'access exclusive');
    const running = run('Undone');
    await held.reached();
    const outcome = await refusal(rollback('Undone')).finally(held.release);
    await running;
    expect(outcome).toContain('Undone is being run');
    expect(await values('Undone', 'N', { range: 'all' })).toEqual(['10', '20']);
  });
});

test('a computed record keeps its UID while its key stays', async () => {
  await load('Keys', 'N\n1\n2\n');
  await apply(copy('Keyed', 'Keys', { attributes: [{ ...number('N', 'in.N'), primaryKey: true }] }));
  await run('Keyed');
  const [, [, second]] = await read('Keyed', ['N', 'UID']);
  await load('Keys', 'N\n3\n2\n');
  await run('Keyed');
  expect(await values('Keyed', 'UID')).toEqual(['3', second]);
});
