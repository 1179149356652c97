import { beforeAll, describe, expect, test } from 'vitest';
import { cancelActivity, endAbandonedActivities } from '../../src/engine/activity/cancel.js';
import { select } from '../../src/engine/reading/selection.js';
import { listRecordsets } from '../../src/engine/recordsets/list.js';
import { EVENTUALLY, refusal, testEngine } from '../support/engine.js';

const engine = await testEngine();
const { db, pool, context, runs, imports, jobs, table, load, run, values, statuses, hold, activity, lastActivity } =
  engine;

const NEVER = new AbortController().signal;
const runRequest = async () => ({ tableId: (await table('Out')).id, force: false });

beforeAll(async () => {
  await load('In', 'N\n1\n');
  const attributes = [{ name: 'N', type: 'integer', expression: 'in.N' }];
  await engine.apply({ name: 'Out', pipes: [{ from: 'In' }], attributes });
});

describe('cancelling', () => {
  test.each([
    ['run', 'Out', () => run('Out'), []],
    ['import', 'In', () => load('In', 'N\n2\n'), ['1']],
  ])('stops a %s in the middle of a statement, and keeps nothing', async (kind, name, start, left) => {
    const held = await hold(name);
    const ending = refusal(start);
    await held.reached();
    await cancelActivity(context, await lastActivity(kind));
    expect(await ending).toContain('Cancelled');
    await held.release();
    expect([(await lastActivity(kind)).status, await values(name, 'N')]).toEqual(['cancelled', left]);
    expect(await engine.strays()).toEqual([]);
    expect(await refusal(cancelActivity(context, await lastActivity(kind)))).toContain('no longer');
  });

  test('stops an import that is reading its file', async () => {
    const stop = new AbortController();
    const watcher = { signal: stop.signal, onProgress: () => stop.abort() };
    expect(await refusal(load('Long', `N\n${'1234567\n'.repeat(400_000)}`, {}, watcher))).toContain('Cancelled');
    expect([await refusal(table('Long')), await engine.strays()]).toEqual([expect.stringContaining('no table'), []]);
  });

  test('keeps a queued run from starting', async () => {
    const before = await statuses('Out');
    const queued = await runs.queue(context, await runRequest());
    await cancelActivity(context, queued);
    await jobs.activity(queued.id, NEVER);
    expect([(await activity(queued.id)).status, await statuses('Out')]).toEqual(['cancelled', before]);
  });
});

describe('an activity whose process has died', () => {
  async function abandon({ id }) {
    await pool.query(`update millrace.activity set status = 'running', finished_at = null where id = $1`, [id]);
    await endAbandonedActivities(db);
    return (await activity(id)).status;
  }

  test('fails if it is a run, and is queued again if it is a publish', async () => {
    expect(await abandon(await runs.queue(context, await runRequest()))).toBe('failed');
    await engine.editAttribute('In', 'N', { precision: 9 });
    expect(await abandon(await lastActivity('publish'))).toBe('queued');
  });

  test('is complete if it is an import whose records had arrived, so that nobody loads them twice', async () => {
    await load('Arrived', 'N\n1\n');
    expect(await abandon(await lastActivity('import'))).toBe('complete');
    expect(await abandon(await imports.queue(context, engine.importRequest('Arrived', 'N\n2\n')))).toBe('failed');
  });

  test('is told from one that is only slow', async () => {
    const held = await hold('Out');
    const running = run('Out');
    await held.reached();
    await endAbandonedActivities(db);
    expect((await lastActivity('run')).status).toBe('running');
    await held.release();
    await running;
  });
});

test('a worker does what is queued, and cancels what it has in hand when it stops', async () => {
  const worker = await engine.worker();
  const first = await runs.queue(context, await runRequest());
  await expect.poll(async () => (await activity(first.id)).status, EVENTUALLY).toBe('complete');
  const held = await hold('Out');
  const second = await runs.queue(context, await runRequest());
  await held.reached();
  await worker.stop();
  await held.release();
  expect((await activity(second.id)).status).toBe('cancelled');
});

test('a job fails if its account has gone', async () => {
  const { id } = await runs.queue({ db, actor: { ...context.actor, id: 999 } }, await runRequest());
  await jobs.activity(id, NEVER);
  expect((await activity(id)).failure.message).toContain('no longer exists');
});

const PRIVILEGES = ['view', 'edit', 'design'];

test.each([
  ['read', 'view', async (as) => select(as, await table('In'), {})],
  ['list recordsets', 'view', async (as) => listRecordsets(as, (await table('In')).id)],
  ['import', 'edit', (as) => imports.import(as, engine.importRequest('In', 'N\n3\n'))],
  ['queue an import', 'edit', (as) => imports.queue(as, engine.importRequest('In', 'N\n3\n'))],
  ['import a new table', 'design', (as) => imports.import(as, engine.importRequest('Made', 'N\n3\n'))],
  ['run', 'design', async (as) => runs.run(as, await runRequest())],
  ['queue a run', 'design', async (as) => runs.queue(as, await runRequest())],
  ['cancel a run', 'design', async (as) => cancelActivity(as, await runs.queue(context, await runRequest()))],
  ['apply', 'design', (as) => engine.modelFiles.apply(as, 'millrace: 1', 'model.yaml')],
  ['dump', 'design', (as) => engine.modelFiles.dump(as)],
])('to %s takes the privilege to %s', async (_title, privilege, act) => {
  const holding = (count) => ({ db, actor: { id: 7, name: 'Ada', privileges: PRIVILEGES.slice(0, count) } });
  expect(await refusal(() => act(holding(PRIVILEGES.indexOf(privilege))))).toContain('Your role does not allow');
  await act(holding(PRIVILEGES.indexOf(privilege) + 1));
});
