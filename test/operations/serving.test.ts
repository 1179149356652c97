import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { request } from 'node:http';
import { builtinModules } from 'node:module';
import { join } from 'node:path';
import pg from 'pg';
import { expect, test } from 'vitest';
import { clusterIn, readPidFile } from '../../src/platform/postgres/cluster.js';
import { resolveDatabaseUrl, stopPrivateDatabase } from '../../src/platform/postgres/database-url.js';
import { readSettings } from '../../src/platform/settings.js';
import { sql, type Sql } from '../../src/platform/sql.js';
import { expectAccessible, launchBrowser } from '../support/browser.js';
import { execute } from '../support/database-server.js';
import { HTMX, PortalClient } from '../support/portal.js';
import { startServer } from '../support/server.js';
import { emptyFolder } from './support.js';

const TOKEN = 'a-token-for-the-metrics';
const PATIENTLY = { timeout: 60_000, interval: 200 };

const installation = emptyFolder({ MILLRACE_METRICS_TOKEN: TOKEN, MILLRACE_LOG_LEVEL: 'debug' });
const { settings } = installation;
const server = await startServer(installation);
const url = await resolveDatabaseUrl(settings);
const visitor = new PortalClient(server.baseUrl);
const health = async () => (await new PortalClient(server.baseUrl).get('/healthz')).status;
const metrics = (token = TOKEN) =>
  new PortalClient(server.baseUrl).get('/metrics', { authorization: `Bearer ${token}` });
const logged = () =>
  server
    .output()
    .split('\n')
    .slice(0, -1)
    .flatMap((line) => (line.startsWith('{') ? JSON.parse(line) : []));
const statusOf = async (id: number) =>
  (await execute(url, sql`select status from millrace.activity where id = ${id}`))[0].status;

/** It fails as soon as a worker does it, since there is no such table. */
const activity = (id: number, status: string): Sql => sql`
  insert into millrace.activity (id, kind, title, request, status, actor_name)
  values (${id}, 'run', 'Gone', '{"tableId": 99}', ${status}, 'cli');
  select millrace_jobs.add_job('activity', ${JSON.stringify({ id })}::json)`;

async function holding(statement: string) {
  const client = new pg.Client(url).on('error', () => undefined);
  await client.connect();
  await client.query(statement);
  return client;
}

const waitingForLocks = async () => (await execute(url, sql`select from pg_locks where not granted`)).length;

test('metrics need the token, and requests are logged by their route', async () => {
  await visitor.get('/setup?token=private-value');
  expect([(await metrics('wrong')).status, (await visitor.get('/metrics')).status]).toEqual([401, 401]);
  const { text } = await metrics();
  expect(text).toMatch(/^millrace_request_seconds_count\{method="GET",route="\/healthz",status="200"\} [1-9]/m);
  for (const line of ['millrace_database_up 1', 'millrace_queue_wait_seconds 0', 'process_resident_memory_bytes '])
    expect(text).toContain(`\n${line}`);
  expect(logged()).toContainEqual(expect.objectContaining({ level: 'debug', route: '/setup', method: 'GET' }));
  expect(server.output()).not.toContain('private-value');
  expect(() => readSettings({ MILLRACE_METRICS_TOKEN: 'short' })).toThrow('at least 16');
  expect(() => readSettings({ MILLRACE_LOG_LEVEL: 'loud' })).toThrow('MILLRACE_LOG_LEVEL must be one of');
});

test('while PostgreSQL is away pages say so; afterwards all goes on, and no job is left stuck', async () => {
  await visitor.get(/http\S+\/setup\?\S+/.exec(server.output())![0]);
  expect(visitor.cookie).not.toBe('');
  // The worker has this job in hand, and has not begun it, when the database goes.
  await holding(`select pg_advisory_lock(${0x4d52_0004}, 1001)`);
  await execute(url, activity(1001, 'queued'));
  await expect.poll(waitingForLocks, PATIENTLY).toBe(1);
  const page = await (await launchBrowser()).newPage({ viewport: { width: 1280, height: 800 } });
  await page.goto(`${server.baseUrl}/sign-in`);
  await stopPrivateDatabase(settings, { force: true });

  for (const headers of [{}, HTMX]) {
    expect(await visitor.get('/', headers)).toMatchObject({
      status: 503,
      text: expect.stringContaining('cannot reach its database'),
    });
  }
  for (const colorScheme of ['light', 'dark'] as const) {
    await page.emulateMedia({ colorScheme });
    await page.reload();
    await page.getByRole('heading', { name: 'The database is away' }).waitFor();
    await expectAccessible(page);
  }
  const { status, text } = await visitor.get('/api/tables', { Authorization: 'Bearer any' });
  expect([status, JSON.parse(text).error.code]).toEqual([503, 'unavailable']);
  expect(await health()).toBe(503);
  expect((await metrics()).text).toContain('\nmillrace_database_up 0');
  await expect.poll(() => logged().map(({ msg }) => msg), PATIENTLY).toContain('The database is away');
  expect(await readPidFile(clusterIn(settings.dataDir))).toBeUndefined();

  await resolveDatabaseUrl(settings);
  expect([await health(), (await visitor.get('/sign-in')).status]).toEqual([200, 200]);
  await page.getByRole('link', { name: 'Try again' }).click();
  await page.getByRole('heading', { name: /Sign in/ }).waitFor();
  await page.close();
  // As a worker that was killed leaves them.
  await execute(
    url,
    sql`${activity(1002, 'running')}; ${activity(1003, 'queued')};
    update millrace_jobs._private_jobs set locked_by = 'dead', locked_at = now() - interval '21 seconds'`,
  );
  await expect
    .poll(() => Promise.all([1001, 1002, 1003].map(statusOf)), PATIENTLY)
    .toEqual(['failed', 'failed', 'failed']);
  expect((await metrics()).text).toContain('millrace_activities{kind="run",status="failed"} 3');
  expect(
    logged()
      .filter(({ level }) => level === 'error')
      .map(({ msg }) => msg),
  ).toEqual(['The database is away']);
});

test('a private database that is killed is started again', async () => {
  const pid = async () => (await readPidFile(clusterIn(settings.dataDir)))?.pid;
  const killed = (await pid())!;
  process.kill(killed, 'SIGKILL');
  await expect.poll(async () => ![killed, undefined].includes(await pid()) && health(), PATIENTLY).toBe(200);
});

test('asked to stop, the portal takes nothing new and finishes the requests in hand', async () => {
  const blocker = await holding('begin; lock table millrace.session');
  const inHand = request(`${server.baseUrl}/sign-in`, { headers: { cookie: visitor.cookie } }).end();
  const answered = once(inHand, 'response');
  await expect.poll(waitingForLocks, PATIENTLY).toBeGreaterThan(0);
  const stopped = server.stop();
  await expect.poll(() => health().catch(() => 'refused'), PATIENTLY).toBe('refused');
  await blocker.end();
  const [response] = await answered;
  expect([response.statusCode, response.headers.connection]).toEqual([200, 'close']);
  await stopped;
});

test('the package holds all that the program reads, and depends on all that it imports', () => {
  const root = new URL('../../', import.meta.url).pathname;
  const listing = execFileSync('npm', ['pack', '--dry-run', '--json', '--ignore-scripts'], {
    cwd: root,
    encoding: 'utf8',
  });
  const packed = new Set<string>(JSON.parse(listing)[0].files.map(({ path }: { path: string }) => path));
  const needed = ['dist/bundle', 'dist/src', 'dist/migrations', 'dist/editor', 'views', 'public', 'examples']
    .flatMap((folder) => readdirSync(join(root, folder), { recursive: true }).map((name) => `${folder}/${name}`))
    .filter((path) => /\.(?!map$)\w+$/.test(path));
  expect(needed.filter((path) => !packed.has(path))).toEqual([]);

  const { dependencies } = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));
  const PACKAGE =
    /(?:^(?:import|export) [^;]*? from |^import |import\(|packageFile\()'(?!node:)((?:@[\w.-]+\/)?\w[\w.-]*)/gm;
  const imported = needed
    .filter((path) => /^dist\/(src|migrations)/.test(path))
    .flatMap((path) => [...readFileSync(join(root, path), 'utf8').matchAll(PACKAGE)].map(([, name]) => name));
  expect(imported).toContain('typeorm');
  expect(imported.filter((name) => !(name in dependencies) && !builtinModules.includes(name))).toEqual([]);
});
