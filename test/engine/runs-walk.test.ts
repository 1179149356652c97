import { describe, expect, test } from 'vitest';
import { changesAtRisk } from '../../src/engine/runs/foresee.js';
import { queuePush } from '../../src/engine/runs/push.js';
import { EVENTUALLY, refusal } from '../support/engine.js';
import { built, copy, number, runsEngine } from './runs-support.js';

const engine = await runsEngine();
const { apply, feed, run, numbers, statuses, hold, update, context, db, models, runs, table, pool } = engine;
const PUSH = { type: 'push' };

describe('the walk upstream', () => {
  test.each([
    ['a Static table', { static: true }, {}],
    ['a disabled table', { enabled: false }, {}],
    ['a static pipe', {}, { static: true }],
  ])('stops at %s, even by Force', async (title, held, pipe) => {
    const [In, Mid, Out] = ['In', 'Mid', 'Out'].map((name) => name + title.replaceAll(' ', ''));
    await feed(In, 1);
    await apply(copy(Mid, In));
    await run(Mid);
    await apply(copy(Mid, In, {}, held), copy(Out, Mid, pipe));
    await feed(In, 2);
    expect([built(await run(Out, { force: true })), await numbers(Out)]).toEqual([[Out], [1]]);
    if ('enabled' in held) expect(await refusal(run(Mid))).toContain('is disabled');
    else expect(built(await run(Mid))).toEqual([Mid]);
  });

  test('ignores a disabled pipe', async () => {
    await feed('On', 1);
    await apply(
      copy('Off', 'On'),
      copy('Both', 'On', {}, { pipes: [{ from: 'On' }, { from: 'Off', enabled: false }] }),
    );
    expect([built(await run('Both')), await numbers('Both')]).toEqual([['Both'], [1]]);
  });

  test('goes once round a ring with a static pipe in it', async () => {
    await feed('Seed', 1);
    const pipes = [{ from: 'Seed' }, { name: 'last', from: 'Egg', type: 'lookup', static: true, onNoMatch: 'allow' }];
    await apply({ name: 'Hen', pipes, attributes: [number('N', 'in.N + last.N')] }, copy('Egg', 'Hen', PUSH));
    expect([built(await run('Egg')), built(await run('Hen'))]).toEqual([
      ['Hen', 'Egg'],
      ['Hen', 'Egg'],
    ]);
    expect(await numbers('Egg')).toEqual([2]);
  });

  test('never skips what a Same Run pipe reads, or what is volatile', async () => {
    await feed('Still', 1);
    await apply(
      copy('Fresh', 'Still'),
      copy('Same', 'Fresh', { dataToRead: 'sameRun' }),
      copy('Timed', 'Still', {}, { outputFilter: 'today() != _NULL' }),
      copy('Later', 'Timed'),
    );
    for (let round = 0; round < 2; round++) {
      expect([built(await run('Same')), await numbers('Same')]).toEqual([['Fresh', 'Same'], [1]]);
      expect(built(await run('Later'))).toEqual(['Timed', 'Later']);
    }
  });
});

describe('an In Memory table', () => {
  const memory = (name, from, more = {}) => copy(name, from, {}, { storageType: 'inMemory', ...more });

  test('never runs, and its reader follows what it reads', async () => {
    await feed('Raw', 1);
    await apply(
      copy('Stored', 'Raw'),
      memory('M1', 'Stored'),
      memory('M2', 'M1'),
      copy('Reader', 'M2'),
      copy('End', 'Reader'),
    );
    expect(await refusal(run('M1'))).toContain('M1 is In Memory');
    expect([built(await run('End')), built(await run('End'))]).toEqual([['Stored', 'Reader', 'End'], ['End']]);
    await feed('Raw', 2);
    expect([built(await run('End')), await numbers('End'), await statuses('M1')]).toEqual([
      ['Stored', 'Reader', 'End'],
      [2],
      [],
    ]);
    await apply(memory('M1', 'Stored', { enabled: false }));
    expect(await refusal(run('End'))).toContain('M1: It is In Memory and disabled');
  });

  test('passes on each unread recordset', async () => {
    await feed('Daily', 1, 2);
    await apply(memory('Passing', 'Daily'), copy('Sum', 'Passing', {}, { defaultDataRange: 'all' }));
    await run('Sum');
    await update('Daily', 2, 3);
    await run('Sum');
    expect(await numbers('Sum')).toEqual([1, 3]);
  });

  test('cannot read itself', async () => {
    const pipes = [{ from: 'Raw' }, { name: 'me', from: 'Loop', type: 'lookup' }];
    await feed('Raw', 1);
    expect(await refusal(apply(memory('Loop', 'Raw', { pipes })))).toContain('cannot read itself');
  });
});

describe('a push pipe', () => {
  test('runs its target afterwards, with the feeders of that, whenever its source gains a recordset', async () => {
    await feed('P0', 1);
    const pipes = [{ from: 'P1', ...PUSH }, { from: 'Side' }];
    await apply(
      ...[copy('P1', 'P0'), copy('Side', 'P0'), copy('Puller', 'P1'), copy('P3', 'P2', PUSH)],
      { name: 'P2', pipes, attributes: [number('N', '_this.N')] },
      copy('Held', 'P1', PUSH, { static: true }),
    );
    expect(built(await run('P1'))).toEqual(['P1', 'Side', 'P2', 'P3']);
    expect(built(await run('Puller'))).toEqual(['Puller']);
    await feed('P0', 5);
    expect(built(await run('Puller')).sort()).toEqual(['P1', 'P2', 'P3', 'Puller', 'Side']);
    expect([await numbers('P3'), await statuses('Held')]).toEqual([[5, 5], []]);
    expect((await engine.recordsets('P3'))[0].activityId).toBe((await engine.recordsets('P1'))[0].activityId);
  });

  test('starts one run for a burst of manual changes, which leaves the changed table alone', async () => {
    await feed('Q0', '1\n2');
    await apply(copy('Q1', 'Q0', {}, { auditManualChanges: true }), copy('Q2', 'Q1', PUSH));
    await run('Q1');
    await feed('Q0', 9);
    await update('Q1', 1, 10);
    await update('Q1', 2, 20);
    expect(
      (await pool.query(`select from millrace.activity where status = 'queued' and title like 'Q2%'`)).rowCount,
    ).toBe(1);
    await runs.finishPushes(context, (await table('Q1')).id);
    expect(await numbers('Q2')).toEqual([10, 20]);
  });

  test('that fails after an import is a warning, and a Same Run one reads the import', async () => {
    await feed('R0', 0);
    await apply(copy('R1', 'R0', { ...PUSH, dataToRead: 'sameRun' }, { attributes: [number('N', '1 / in.N')] }));
    const { id } = await table('R0');
    await queuePush(context, await models.current(context), id, (await engine.recordsets('R0'))[0].id);
    const log: string[] = [];
    await runs.finishPushes(context, id, { onLog: (level, line) => log.push(`${level} ${line}`) });
    expect(log.at(-1)).toMatch(/^warning The records are stored.*R1, pushed by R0.*division by zero/);
  });
});

test('manual changes to a computed table outlast a skip, and are counted before a run replaces them', async () => {
  await feed('Base', '1\n2');
  await apply(copy('Edited', 'Base', {}, { auditManualChanges: true }), copy('Below', 'Edited'));
  await run('Below');
  await update('Edited', 1, 10);
  await update('Edited', 2, 20);
  const atRisk = async (name) =>
    (await changesAtRisk(db, await models.current(context), { tableId: (await table(name)).id, force: false })).map(
      (each) => [each.table.name, each.changes],
    );
  expect([await atRisk('Below'), await atRisk('Edited')]).toEqual([[], [['Edited', 2]]]);
  expect([built(await run('Below')), await numbers('Below')]).toEqual([['Below'], [10, 20]]);
  await feed('Base', 3);
  expect(await atRisk('Below')).toEqual([['Edited', 2]]);
  expect((await run('Below')).join()).toContain('The new records of Edited replace 2 manual changes');
});

describe('runs at once', () => {
  const logged = (text) =>
    expect
      .poll(
        async () =>
          (await pool.query('select from millrace.log_entry where starts_with(message, $1)', [text])).rowCount,
        EVENTUALLY,
      )
      .toBeGreaterThan(0);

  test('take turns with Prevent Parallel Processing', async () => {
    await feed('Queue', 1);
    await apply(copy('Single', 'Queue', {}, { preventParallelProcessing: true }));
    const held = await hold('Single');
    const both = Promise.all([run('Single'), run('Single')]);
    await held.reached(2);
    expect(await statuses('Single')).toEqual(['incomplete']);
    await held.release();
    await both;
    expect(await statuses('Single')).toEqual(['complete', 'complete']);
  });

  test('wait for a table that runs alone, which waits for those before it, and can be cancelled', async () => {
    await feed('Work', 1);
    await apply(copy('First', 'Work'), copy('Alone', 'Work', {}, { runAlone: true }), copy('Last', 'Work'));
    const held = await hold('First');
    const first = run('First');
    await held.reached();
    const alone = run('Alone');
    await held.reached(2);
    const last = run('Last');
    await logged('Waiting for a table that runs alone');
    const cancel = new AbortController();
    const cancelled = refusal(run('Last', {}, cancel.signal));
    await held.reached(4);
    cancel.abort();
    expect([await cancelled, await statuses('Alone'), await statuses('Last')]).toEqual([
      expect.stringContaining('Cancelled'),
      [],
      [],
    ]);
    await held.release();
    await Promise.all([first, alone, last]);
    const ids = await Promise.all(
      ['First', 'Alone', 'Last'].map(async (name) => (await engine.recordsets(name))[0].id),
    );
    expect(ids).toEqual(ids.toSorted((a, b) => a - b));
  });

  test('delay no import and no publishing while they wait', async () => {
    await feed('Slow', 1);
    await apply(copy('Turns', 'Slow', {}, { preventParallelProcessing: true }));
    const held = await hold('Turns');
    for (let each = 0; each < 5; each++)
      await runs.queue(context, { tableId: (await table('Turns')).id, force: false });
    const worker = await engine.worker();
    await held.reached(4);
    await engine.imports.queue(context, engine.importRequest('Beside', 'N\n7\n'));
    const status = async (kind) => (await engine.lastActivity(kind)).status;
    await expect.poll(() => status('import'), EVENTUALLY).toBe('complete');
    await engine.editAttribute('Beside', 'N', { type: 'decimal' });
    await expect.poll(() => status('publish'), EVENTUALLY).toBe('complete');
    expect([await numbers('Beside'), await status('run')]).toEqual([[7], 'queued']);
    await held.release();
    await expect.poll(() => statuses('Turns'), EVENTUALLY).toEqual(Array(5).fill('complete'));
    await worker.stop();
  });

  test('all end, with more of them than a worker has slots', async () => {
    await feed('Many', 1);
    await apply(copy('Shy', 'Many', {}, { runAlone: true }), copy('Bold', 'Many'));
    for (let each = 0; each < 8; each++)
      await runs.queue(context, { tableId: (await table(each % 3 ? 'Bold' : 'Shy')).id, force: false });
    const worker = await engine.worker();
    const complete = async () =>
      [...(await statuses('Shy')), ...(await statuses('Bold'))].filter((each) => each === 'complete');
    await expect.poll(complete, EVENTUALLY).toHaveLength(8);
    await worker.stop();
  });
});
