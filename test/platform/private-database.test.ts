import { execFile, spawn, spawnSync } from 'node:child_process';
import { chmodSync, existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync } from 'node:fs';
import { renameSync, rmSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import pg from 'pg';
import { describe, expect, onTestFinished, test } from 'vitest';
import { clusterIn, isListening, PID_FILE, readPidFile } from '../../src/platform/postgres/cluster.js';
import { configuration } from '../../src/platform/postgres/configuration.js';
import { resolveDatabaseUrl, stopPrivateDatabase } from '../../src/platform/postgres/database-url.js';
import { sql } from '../../src/platform/sql.js';
import { UserError } from '../../src/platform/user-error.js';
import { afterFile } from '../support/clean-up.js';
import { execute } from '../support/database-server.js';

/** A data folder that does not exist yet, below one that other users cannot enter. */
function newFolder(name = 'data') {
  const parent = mkdtempSync(join(tmpdir(), 'millrace-private-'));
  const settings = { databaseUrl: undefined, dataDir: join(parent, name) };
  afterFile(async () => {
    if (existsSync(join(cluster.directory, PID_FILE))) await stopPrivateDatabase(settings, { force: true });
    rmSync(parent, { recursive: true });
  });
  const cluster = clusterIn(settings.dataDir);
  return { parent, settings, cluster, serverPid: async () => (await readPidFile(cluster))!.pid };
}

async function resolveInAnotherProcess(dataDir: string) {
  const built = new URL('../../dist/src/platform/postgres/database-url.js', import.meta.url);
  const script = `console.log(await (await import('${built}')).resolveDatabaseUrl({ dataDir: process.argv[1] }))`;
  const { stdout } = await promisify(execFile)(process.execPath, ['--input-type=module', '-e', script, dataDir]);
  return stdout.trim();
}

test('DATABASE_URL is used as it is, and nothing is created', async () => {
  const { settings } = newFolder();
  expect(await resolveDatabaseUrl({ ...settings, databaseUrl: 'postgres://db/books' })).toBe('postgres://db/books');
  expect(await stopPrivateDatabase(settings)).toBe(false);
  expect(existsSync(settings.dataDir)).toBe(false);
});

describe('one data folder through its life', () => {
  const { parent, settings, cluster, serverPid } = newFolder();
  const keptValues = async () => execute(await resolveDatabaseUrl(settings), sql`select value from kept`);

  test('commands that start at once share one new server', async () => {
    const urls = await Promise.all(Array.from({ length: 5 }, () => resolveInAnotherProcess(settings.dataDir)));
    expect(new Set(urls).size).toBe(1);
    await execute(urls[0], sql`create table kept as select 'é' as value`);
    expect(readdirSync(cluster.home).filter((name) => !name.startsWith('server.log'))).toEqual(['cluster']);
    expect(readFileSync(cluster.log, 'utf8').match(/starting PostgreSQL/g)).toHaveLength(1);
  });

  test('a later command reuses the server', async () => {
    const pid = await serverPid();
    expect(await keptValues()).toEqual([{ value: 'é' }]);
    expect(await serverPid()).toBe(pid);
  });

  test('it is durable, has UTF-8 and ICU, and gives Millrace no superuser', async () => {
    const rows = await execute(
      await resolveDatabaseUrl(settings),
      sql`select current_setting('server_encoding') as encoding, upper('é' collate "und-x-icu") as upper,
            current_setting('fsync') as fsync, current_setting('synchronous_commit') as commit,
            current_setting('full_page_writes') as pages, current_setting('is_superuser') as superuser`,
    );
    expect(rows).toEqual([{ encoding: 'UTF8', upper: 'É', fsync: 'on', commit: 'on', pages: 'on', superuser: 'off' }]);
  });

  test('it has no TCP port, and no folder was opened up for it', async () => {
    const rows = await execute(await resolveDatabaseUrl(settings), sql`show listen_addresses`);
    expect(rows).toEqual([{ listen_addresses: '' }]);
    for (const folder of [parent, settings.dataDir, cluster.home, cluster.directory]) {
      expect(statSync(folder).mode & 0o777, folder).toBe(0o700);
    }
  });

  test.runIf(process.getuid?.() === 0)('other users cannot connect, even where the data folder is open', () => {
    for (const folder of [parent, settings.dataDir]) chmodSync(folder, 0o755);
    const reachesSocket = (uid: number) =>
      spawnSync('test', ['-w', join(cluster.directory, '.s.PGSQL.5432')], { uid, gid: uid, cwd: '/' }).status === 0;
    expect([0, 12_345, statSync(cluster.directory).uid].map(reachesSocket)).toEqual([true, false, false]);
  });

  test('it recovers from a kill, even one in the middle of a statement', async () => {
    const url = await resolveDatabaseUrl(settings);
    const busy = execute(url, sql`select count(*) from (select generate_series(1, 1e7)) as numbers`).catch(() => []);
    const running = sql`select from pg_stat_activity where state = 'active' and query like 'select count%'`;
    await expect.poll(() => execute(url, running), { interval: 5, timeout: 10_000 }).toHaveLength(1);
    process.kill(await serverPid(), 'SIGKILL');
    await expect.poll(() => isListening(cluster.directory), { timeout: 10_000 }).toBe(false);
    expect(await keptValues()).toEqual([{ value: 'é' }]);
    await busy;
  });

  test("it recovers from a reboot that gave the server's process id to another program", async () => {
    const pidFile = join(cluster.directory, PID_FILE);
    const before = readFileSync(pidFile, 'utf8');
    await stopPrivateDatabase(settings);
    const { uid, gid } = statSync(cluster.directory);
    const bystander = spawn('sleep', ['600'], { cwd: '/', ...(process.getuid?.() === 0 && { uid, gid }) });
    onTestFinished(() => void bystander.kill());
    writeFileSync(pidFile, before.replace(/^\d+/, String(bystander.pid)));

    expect(await stopPrivateDatabase(settings)).toBe(false);
    expect(await keptValues()).toEqual([{ value: 'é' }]);
    expect([bystander.exitCode, bystander.signalCode]).toEqual([null, null]);
  });

  test('it stops when asked, but not while in use', async () => {
    const client = new pg.Client(await resolveDatabaseUrl(settings));
    await client.connect();
    await expect(stopPrivateDatabase(settings)).rejects.toThrow('in use, with 1 connection.');
    await client.end();
    expect(await stopPrivateDatabase(settings)).toBe(true);
    expect(await isListening(cluster.directory)).toBe(false);
    expect(await stopPrivateDatabase(settings)).toBe(false);
  });

  test('a copy of the stopped folder opens, and so does the copy once renamed', async () => {
    const [copy, renamed] = [newFolder(), newFolder()];
    await promisify(execFile)('cp', ['-R', settings.dataDir, copy.settings.dataDir]);
    await resolveDatabaseUrl(copy.settings);
    renameSync(copy.settings.dataDir, renamed.settings.dataDir);
    expect(await execute(await resolveDatabaseUrl(renamed.settings), sql`table kept`)).toEqual([{ value: 'é' }]);
    expect(await stopPrivateDatabase(renamed.settings)).toBe(true);
  });

  test("a failure to start gives PostgreSQL's reason", async () => {
    writeFileSync(join(cluster.directory, 'postgresql.auto.conf'), 'work_mem = plenty\n');
    await expect(resolveDatabaseUrl(settings)).rejects.toMatchObject({
      message: expect.stringContaining('did not start'),
      details: expect.arrayContaining([expect.stringContaining('"plenty"')]),
    });
  });

  test('a cluster of another major version is named as such', async () => {
    writeFileSync(join(cluster.directory, 'PG_VERSION'), '99\n');
    await expect(resolveDatabaseUrl(settings)).rejects.toThrow('made by PostgreSQL 99, which is not installed');
  });
});

test.each([
  ['has spaces and signs', `a b,'é"%$&`],
  ['is too long for a socket', `${'long name '.repeat(20)}/`.repeat(2)],
])('a path that %s works', async (_, name) => {
  const { settings } = newFolder(name);
  expect(await execute(await resolveDatabaseUrl(settings), sql`select 1 as one`)).toEqual([{ one: 1 }]);
  expect(await stopPrivateDatabase(settings)).toBe(true);
});

test('what a killed first start left behind is cleared', async () => {
  const { settings, cluster } = newFolder();
  for (const name of ['lock', 'draft-abc/base']) mkdirSync(join(cluster.home, name), { recursive: true });
  utimesSync(join(cluster.home, 'lock'), 0, 0);
  expect(await execute(await resolveDatabaseUrl(settings), sql`select 1 as one`)).toEqual([{ one: 1 }]);
  expect(readdirSync(cluster.home)).not.toContain('draft-abc');
});

test('a data folder that is a file is refused', async () => {
  const { settings } = newFolder();
  writeFileSync(settings.dataDir, '');
  await expect(resolveDatabaseUrl(settings)).rejects.toEqual(
    new UserError(`The data folder ${settings.dataDir} cannot be used: part of its path is a file.`),
  );
});

test('the configuration follows the machine', () => {
  const small = configuration({ memoryBytes: 2 ** 30, cores: 1, sharedMemoryBytes: 2 ** 26 });
  expect(small).toContain("shared_buffers = '256MB'");
  expect(small).toContain("dynamic_shared_memory_type = 'sysv'");
  const large = configuration({ memoryBytes: 2 ** 35, cores: 16, sharedMemoryBytes: 2 ** 34 });
  expect(large).toContain("shared_buffers = '8192MB'");
  expect(large).toContain("max_parallel_workers = '16'");
  expect(large).toContain("dynamic_shared_memory_type = 'posix'");
});
