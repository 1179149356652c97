import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { lstatSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { afterFile } from '../support/clean-up.js';
import { PROGRAM, testInstallation } from '../support/cli.js';
import { EVENTUALLY, testEngine } from '../support/engine.js';

const installation = await testInstallation();
const { folder, env, call, ok, refused, file } = installation;
const engine = await testEngine(installation);

const MODEL = `millrace: 1
tables:
  - name: Doubled
    pipes: [{ from: Sales }]
    attributes:
      - { name: Day, type: date, expression: in.Day }
      - { name: Amount, type: decimal, expression: in.Amount * 2 }
`;

function start(...args) {
  const child = spawn(process.execPath, [PROGRAM, ...args], { cwd: folder, env, stdio: 'ignore' });
  afterFile(() => child.kill('SIGKILL'));
  const exited = once(child, 'exit');
  return (signal) => (child.kill(signal), exited.then(([status]) => status));
}

beforeAll(async () => {
  await engine.load('Sales', 'Day,Amount\n2026-03-31,1.25\n');
  await engine.modelFiles.apply(engine.context, MODEL, 'model.yaml');
});

test('help is a result, and wrong usage has the status 2', async () => {
  expect(await ok('--help')).toMatch(/serve[^]*rollback[^]*DATABASE_URL/);
  expect(await ok('import', '--help')).toContain('--date-format');
  for (const args of [[], ['fly'], ['import', 'a.csv'], ['rollback', 'Sales', '--last', '0']]) {
    expect(await call(...args)).toMatchObject({ status: 2, stdout: '', stderr: expect.stringMatching(/usage/i) });
  }
});

test('results go to standard output, and messages to standard error', async () => {
  const more = file('more.csv', 'Day,Amount\n2026-04-01,0.10\n');
  const saying = (text) => ({ status: 0, stdout: '', stderr: expect.stringContaining(text) });
  expect(await call('import', more, '--table', 'sales')).toEqual(saying('Loaded 1 record into Sales.'));
  expect(await call('run', 'Doubled')).toEqual(saying('Doubled: 1 record'));
  expect(JSON.parse(await ok('export', 'Doubled', '--format', 'json'))).toEqual([
    { Day: '2026-04-01', Amount: '0.20', UID: '1' },
  ]);
  await ok('rollback', 'Sales', '--last', '1', '--dry-run');
  expect(await ok('rollback', 'Sales', '--last', '1')).toMatch(/Sales.*import.*goes/);
  expect(JSON.parse(await ok('recordsets', 'Sales', '--json'))).toMatchObject([
    { kind: 'import', status: 'rolledBack', records: 1 },
    { kind: 'import', status: 'complete', records: 1 },
  ]);
});

test('a refusal has the status 1, and names its place and what to do', async () => {
  const typo = file('typo.yaml', MODEL.replace('in.Amount', 'in.Amont'));
  expect(await refused('apply', typo)).toMatch(/typo\.yaml, line 7: Doubled, attribute Amount.*Amont/);
  expect(await refused('apply', 'absent.yaml')).toContain('Cannot read absent.yaml: no such file');
  expect(await refused('run', 'Dubled')).toContain('Doubled');
  expect(await refused('import', file('days.csv', 'Day\n03/04/2026\n'), '--table', 'Days')).toContain('--date-format');
});

test('a dump applies to itself', async () => {
  expect(await call('apply', file('dump.yaml', await ok('dump')))).toEqual({
    status: 0,
    stdout: '',
    stderr: 'The model already matches the file.\n',
  });
});

test('an export to a file replaces it whole, through a link too, or says why it cannot', async () => {
  file('out/sales.json', 'old');
  symlinkSync('sales.json', join(folder, 'out/link.json'));
  expect(await ok('export', 'Sales', '--output', 'out/link.json')).toBe('');
  expect(JSON.parse(readFileSync(join(folder, 'out/sales.json'), 'utf8'))).toMatchObject([{ Amount: '1.25' }]);
  expect(lstatSync(join(folder, 'out/link.json')).isSymbolicLink()).toBe(true);
  expect(await refused('export', 'Sales', '--output', 'absent/a.csv')).toContain('Cannot write absent/a.csv: no such');
  expect(await refused('export', 'Sales', '--output', 'out')).toContain('Cannot write out');
  expect(readdirSync(join(folder, 'out'))).toEqual(['link.json', 'sales.json']);
});

test('user add reads the password from standard input', () => {
  const args = [PROGRAM, 'user', 'add', 'ada@example.com', '--first-name', 'Ada', '--role', 'Editor'];
  const add = (input) => spawnSync(process.execPath, args, { cwd: folder, env, input, encoding: 'utf8' });
  expect(add('short\n')).toMatchObject({ status: 1, stderr: expect.stringContaining('password') });
  expect(add('a long enough phrase\n')).toMatchObject({ status: 0, stderr: 'Added ada@example.com as Editor.\n' });
});

test('an interrupted or killed run shows nothing, and a worker clears up after it', async () => {
  const before = await engine.values('Doubled', 'Amount', { range: 'all' });
  const status = async () => (await engine.lastActivity('run')).status;
  const held = await engine.hold('Doubled');
  for (const [signal, exit, left] of [
    ['SIGINT', 1, 'cancelled'],
    ['SIGKILL', null, 'running'],
  ]) {
    const end = start('run', 'Doubled');
    await held.reached();
    expect([await end(signal), await status()]).toEqual([exit, left]);
    await expect.poll(engine.waiting, EVENTUALLY).toBe(0);
  }
  await held.release();
  expect([await engine.values('Doubled', 'Amount', { range: 'all' }), await engine.strays()]).toEqual([before, []]);

  const endWorker = start('worker');
  await expect.poll(status, EVENTUALLY).toBe('failed');
  await engine.runs.queue(engine.context, { tableId: (await engine.table('Doubled')).id, force: false });
  await expect.poll(status, EVENTUALLY).toBe('complete');
  expect(await engine.values('Doubled', 'Amount')).toEqual(['2.50']);
  expect(await endWorker('SIGTERM')).toBe(0);
});
