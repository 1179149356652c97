import { beforeAll, describe, expect, test } from 'vitest';
import { prune } from '../../src/engine/retention/prune.js';
import { refusal } from '../support/engine.js';
import { copy, number, runsEngine } from './runs-support.js';

const engine = await runsEngine();
const { apply, feed, run, numbers, statuses, recordsets, rollback, insert, update, remove } = engine;
const ALL = { defaultDataRange: 'all' };
const standing = async (name) => (await statuses(name)).filter((status) => status === 'complete').length;

describe('Data to Read', () => {
  beforeAll(async () => {
    await apply({ name: 'Source', attributes: [{ name: 'N', type: 'integer' }] });
    await insert('Source', 100);
    await apply({ name: 'Source', defaultDataRange: 'latest', attributes: [{ name: 'N', type: 'integer' }] });
    await feed('Source', 1, 2, 3);
    await update('Source', 3, 30);
    await feed('Source', 4, 99);
    await rollback('Source');
  });

  test.each([
    [{ dataToRead: 'latest' }, [4, 100]],
    [{ dataToRead: 'all' }, [1, 2, 4, 30, 100]],
    [{ dataToRead: 'previous' }, [30, 100]],
    [{ dataToRead: 'previous', includeHistory: true }, [3, 30, 100]],
    [{ dataToRead: 'allPrevious' }, [1, 2, 30, 100]],
    [{ dataToRead: 'sameRun' }, []],
    [{ dataToRead: 'custom', fromOffset: -2, toOffset: -1 }, [2, 30, 100]],
    [{ dataToRead: 'custom', toOffset: -2 }, [1, 2, 100]],
    [{ dataToRead: 'custom', fromOffset: -9, maxRecordsets: 2 }, [4, 30, 100]],
  ])('%j', async (pipe, expected) => {
    await apply(copy('Out', 'Source', pipe));
    await run('Out');
    expect(await numbers('Out')).toEqual(expected);
  });

  test('Previous on a pipe to itself is the last finished', async () => {
    await feed('One', 1);
    const pipes = [{ from: 'One' }, { name: 'was', from: 'Count', type: 'lookup', dataToRead: 'previous' }];
    await apply({ name: 'Count', pipes, attributes: [number('N', 'in.N + was.N')] });
    for (let runs = 0; runs < 3; runs++) await run('Count');
    expect(await numbers('Count')).toEqual([3]);
  });
});

describe('Unread', () => {
  test('delivers typed records, and takes in each correction without adding a record', async () => {
    await apply(
      { name: 'Typed', ...ALL, attributes: [{ name: 'N', type: 'integer' }] },
      copy('Book', 'Typed', {}, ALL),
    );
    await insert('Typed', 1);
    await feed('Typed', '2\n3');
    await insert('Typed', 4);
    await run('Book');
    expect([await engine.values('Book', 'N'), await standing('Book')]).toEqual([['1', '2', '3', '4'], 3]);
    await update('Typed', 1, 10);
    await remove('Typed', 2);
    expect((await run('Book')).join()).toContain('was rebuilt, to take in a correction');
    expect([await numbers('Book'), await standing('Book')]).toEqual([[3, 4, 10], 3]);
    expect(await run('Book')).toEqual(['Book is up to date, and was skipped.']);
    await rollback('Typed');
    await run('Book');
    expect(await numbers('Book')).toEqual([2, 3, 4, 10]);
  });

  test('rebuilds with the look-ups that it first read', async () => {
    await feed('Sales', 1);
    await feed('Rate', 10);
    const pipes = [{ from: 'Sales' }, { name: 'rate', from: 'Rate', type: 'lookup' }];
    await apply({ name: 'Priced', ...ALL, pipes, attributes: [number('N', 'in.N * rate.N')] });
    await run('Priced');
    await feed('Rate', 1000);
    await update('Sales', 1, 2);
    await feed('Sales', 3);
    await run('Priced');
    expect(await numbers('Priced')).toEqual([20, 3000]);
  });

  test.each([
    ['adds up', ALL],
    ['is Latest', {}],
  ])('counts nothing twice through tables between, where one %s', async (title, range) => {
    const [In, A, B, Out] = ['In', 'A', 'B', 'Out'].map((name) => name + title.replace(' ', ''));
    await feed(In, 1);
    await apply(copy(A, In, {}, range), copy(B, A, {}, range), copy(Out, B, {}, ALL));
    const after = async (work) => {
      await work;
      await run(Out);
      return numbers(Out);
    };
    expect([await after(null), await after(null), await after(feed(In, 2))]).toEqual([[1], [1], [1, 2]]);
    expect(await after(update(In, 2, 20))).toEqual([1, 20]);
    expect(await after(update(In, 20, 21))).toEqual([1, 21]);
    expect(await after(rollback(B))).toEqual([1, 21]);
    expect(await after(feed(In, 3))).toEqual([1, 3, 21]);
    expect(await after(rollback(B))).toEqual([1, 3, 21]);
  });

  test('counts an input once, however often the table between is run or redefined', async () => {
    await feed('Once', 1);
    await feed('Factor', 10);
    await apply(copy('Again', 'Once'), copy('Twice', 'Again', {}, ALL));
    const after = async (work) => {
      await work;
      await run('Twice');
      return numbers('Twice');
    };
    const define = (expression, ...pipes) =>
      apply({ name: 'Again', pipes: [{ from: 'Once' }, ...pipes], attributes: [number('N', expression)] });
    const factor = { name: 'f', from: 'Factor', type: 'lookup' };
    expect([await after(null), await after(run('Again')), await after(run('Twice', { force: true }))]).toEqual([
      [1],
      [1],
      [1],
    ]);
    expect(await statuses('Twice')).toEqual(['complete']);
    expect(await after(define('in.N * 2'))).toEqual([2]);
    expect(await after(define('in.N * f.N', factor))).toEqual([10]);
    expect(await after(feed('Once', 2))).toEqual([10, 20]);
    expect(await after(define('if(random() < 1, in.N * f.N + 1)', factor))).toEqual([10, 21]);
    expect([await after(null), await after(update('Once', 2, 3))]).toEqual([
      [10, 21],
      [10, 31],
    ]);
  });

  test('counts an input once where two runs of the table between overlap', async () => {
    await feed('Shared', 1);
    await apply(copy('Overlapped', 'Shared'), copy('Sum', 'Overlapped', {}, ALL));
    await Promise.all([run('Overlapped'), run('Overlapped'), run('Overlapped')]);
    await run('Sum');
    expect(await numbers('Sum')).toEqual([1]);
  });

  test('takes new data on a look-up for a new day, and warns that the pulled records count again', async () => {
    await feed('Accounts', 1);
    await feed('Balances', 10);
    const pipes = [{ from: 'Accounts' }, { name: 'b', from: 'Balances', type: 'lookup' }];
    await apply({ name: 'Day', pipes, attributes: [number('N', 'in.N + b.N')] }, copy('Days', 'Day', {}, ALL));
    await run('Days');
    await feed('Balances', 20);
    expect((await run('Days')).join()).toContain('Days adds up its recordsets, and so counts them again');
    expect(await numbers('Days')).toEqual([11, 21]);
  });

  test('does not deliver what the table read before it added up', async () => {
    await feed('Old', 1);
    await apply(copy('Turned', 'Old'));
    await run('Turned');
    await feed('Old', 2);
    await apply(copy('Turned', 'Old', {}, ALL));
    await run('Turned');
    expect(await numbers('Turned')).toEqual([1, 2]);
  });

  test('marks a table that reads itself out of date, and names the rollback', async () => {
    await feed('Moves', 1);
    const pipes = [{ from: 'Moves' }, { name: 'all', from: 'Running', type: 'lookup' }];
    await apply({ name: 'Running', ...ALL, pipes, attributes: [number('N', 'in.N + sum(all.N)')] });
    await run('Running');
    const [{ activityId }] = await recordsets('Running');
    await update('Moves', 1, 5);
    expect((await run('Running')).join()).toContain(`millrace rollback Running --to-run ${activityId}`);
    expect([await numbers('Running'), (await recordsets('Running'))[0].outOfDate]).toEqual([
      [1],
      expect.stringContaining('reads itself'),
    ]);
    await rollback('Moves');
    await run('Running');
    expect((await recordsets('Running'))[0].outOfDate).toBeNull();
    await update('Moves', 1, 6);
    await rollback('Running');
    await run('Running');
    expect(await numbers('Running')).toEqual([6]);
  });

  test('keeps records that were changed by hand, and goes on with later recordsets', async () => {
    await feed('Bank', '1\n2');
    await apply(copy('Noted', 'Bank', {}, { ...ALL, auditManualChanges: true }));
    await run('Noted');
    const [{ id }] = await recordsets('Noted');
    await update('Noted', 1, 10);
    await update('Bank', 2, 20);
    await feed('Bank', 3);
    expect((await run('Noted')).join()).toContain(`millrace rollback Noted --recordset ${id}`);
    expect(await numbers('Noted')).toEqual([2, 3, 10]);
  });

  test('loses no change that is made during a rebuild', async () => {
    await feed('Busy', '1\n2');
    await apply(copy('Raced', 'Busy', {}, { ...ALL, auditManualChanges: true }));
    await run('Raced');
    await update('Busy', 2, 20);
    const held = await engine.hold('Busy', 'access exclusive');
    const outcome = refusal(run('Raced'));
    await held.reached();
    await update('Raced', 1, 10);
    await held.release();
    expect([await outcome, await numbers('Raced')]).toEqual([expect.stringContaining('changed by hand'), [2, 10]]);
  });

  test('rebuilds records that hold a Kept comment, and keeps it', async () => {
    await feed('Items', '1\n2');
    const attributes = [
      { ...number('N', 'in.N'), primaryKey: true },
      { name: 'Note', kept: true },
    ];
    await apply(copy('Commented', 'Items', {}, { ...ALL, attributes }));
    await run('Commented');
    const comment = { action: 'update', where: [['N', '1']], set: [['Note', 'seen']] } as const;
    await engine.changes.change(engine.context, (await engine.table('Commented')).id, comment);
    await update('Items', 2, 20);
    await run('Commented');
    expect(await engine.read('Commented', ['N', 'Note'])).toEqual([
      ['1', 'seen'],
      ['20', null],
    ]);
  });

  test('rebuilds nothing that retention has deleted, and loses nothing unread to it', async () => {
    const retention = { keepRecordsets: 1 };
    const pruned = async (name) =>
      prune(engine.context, await engine.models.current(engine.context), await engine.table(name));
    await apply({ name: 'Aged', ...ALL, retention, attributes: [{ name: 'N', type: 'integer' }] });
    await apply(copy('Pruned', 'Aged', {}, { ...ALL, retention }), copy('Whole', 'Aged', {}, ALL));
    await feed('Aged', 1, 2);
    await run('Pruned');
    await run('Whole');
    await pruned('Pruned');
    await update('Aged', 1, 5);
    await run('Pruned');
    expect(await numbers('Pruned')).toEqual([2]);
    await run('Whole');
    await feed('Aged', 3, 4);
    await pruned('Aged');
    await run('Whole');
    expect(await numbers('Whole')).toEqual([2, 3, 4, 5]);
  });

  test('keeps what it read of a source that is rolled back, and warns', async () => {
    await feed('Wrong', 1);
    await apply(copy('Stale', 'Wrong', {}, ALL));
    await run('Stale');
    await rollback('Wrong');
    expect([(await run('Stale')).join(), await numbers('Stale')]).toEqual([
      expect.stringContaining('of Stale is out of date'),
      [1],
    ]);
  });
});
