import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { attributes, testCollectors } from '../collectors/support.js';
import { httpServer } from '../datasource/servers.js';
import { afterFile } from '../support/clean-up.js';
import { PROGRAM } from '../support/cli.js';
import { EVENTUALLY } from '../support/engine.js';
import { plansOn } from './support.js';

const [engine, api] = await Promise.all([testCollectors(), httpServer()]);
const { context, models, model, drop, values, states, root, dataDir, pool } = engine;
const { plan, runsOf, rows, makeDue } = plansOn(engine);

await models.change(context, {
  publish: 'now',
  edit: async (old) => ({ model: { ...old, system: { ...old.system, allowedHosts: [api.host] } } }),
});
await model({
  datasources: [{ name: 'Api', type: 'http', baseUrl: api.url }],
  fileCollectors: [
    { name: 'Files', directory: 'in', archiveDirectory: 'done', settleSeconds: 0, attributes: attributes('N integer') },
  ],
  tables: [
    {
      name: 'Paid',
      defaultDataRange: 'all',
      pipes: [{ name: 'in', from: 'Files' }],
      attributes: attributes('N integer = in.N'),
    },
  ],
  httpExporters: [
    { name: 'Post', datasource: 'Api', pipes: [{ name: 'in', from: 'Paid', type: 'push' }], body: '${in.N}' },
  ],
});
const planId = await plan({ name: 'Nightly', schedule: '0 2 1 1 *', tasks: [{ type: 'analysis', tables: ['Paid'] }] });
const posted = () => api.received.map(({ body }) => body);
const planStatuses = async () => (await runsOf(planId)).map(({ status }) => status);

/** Starts the command line, and kills it outright once it has got that far. */
async function killAt(moment: () => Promise<unknown>, ...args: string[]) {
  const env = { ...process.env, DATABASE_URL: pool.options.connectionString, MILLRACE_DATA_DIR: dataDir };
  const child = spawn(process.execPath, [PROGRAM, ...args], { env, stdio: 'ignore' });
  const ended = once(child, 'exit');
  afterFile(() => child.kill('SIGKILL'));
  await moment();
  child.kill('SIGKILL');
  await ended;
  const locks = `select from pg_locks where locktype = 'advisory'
    and database = (select oid from pg_database where datname = current_database())`;
  await expect.poll(() => rows(locks), EVENTUALLY).toEqual([]);
}

test('a run that is killed with its files read but not stored leaves them unread', async () => {
  drop('in', { 'a.csv': 'N\n1\n2\n', 'b.csv': 'N\n3\n' });
  const held = await engine.hold('Paid');
  await killAt(held.reached, 'run', 'Paid');
  await held.release();
  expect([await values('Paid', 'N'), await states('Files'), await engine.strays()]).toEqual([[], [], []]);
  expect(readdirSync(join(root, 'in'))).toEqual(['a.csv', 'b.csv']);
});

test('after a worker is killed in an export, two others finish it, and repeat only the request in hand', async () => {
  api.answer = (_request, response) => api.received.length === 2 || response.end('ok');
  await makeDue(planId);
  await killAt(() => expect.poll(posted, EVENTUALLY).toEqual(['1', '2']), 'worker');
  await Promise.all([engine.worker(), engine.worker()]);
  await expect.poll(() => rows('select status from millrace.export'), EVENTUALLY).toEqual([{ status: 'sent' }]);
  expect(posted()).toEqual(['1', '2', '2', '3']);
  expect([await values('Paid', 'N'), await planStatuses()]).toEqual([['1', '2', '3'], ['failed']]);
});

test('they start the plan once, when the clock reaches its time, and read only the new file', async () => {
  drop('in', { 'c.csv': 'N\n4\n' });
  const [{ due }] = await rows(
    `update millrace.task_plan_state set due_at = now() + '2.5 seconds' where id = $1 returning due_at as due`,
    planId,
  );
  await expect.poll(planStatuses, EVENTUALLY).toEqual(['failed', 'complete']);
  expect((await runsOf(planId))[1].started_at.getTime()).toBeGreaterThanOrEqual(due.getTime());
  expect([await values('Paid', 'N'), posted().slice(4)]).toEqual([['1', '2', '3', '4'], ['4']]);
  expect(readdirSync(join(root, 'done'))).toEqual(['a.csv', 'b.csv', 'c.csv']);
});
