import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import pg from 'pg';
import { expect, test } from 'vitest';
import { makeBackup } from '../../src/backup/make-backup.js';
import { restoreBackup, verifyBackup } from '../../src/backup/restore-backup.js';
import { withInstallation } from '../../src/backup/with-installation.js';
import { ManagedFilesService } from '../../src/managed-files/managed-files.service.js';
import { resolveDatabaseUrl } from '../../src/platform/postgres/database-url.js';
import { Secret } from '../../src/platform/secrets/secret.js';
import { SecretsService } from '../../src/platform/secrets/secrets.service.js';
import { SETTINGS } from '../../src/platform/settings.js';
import { identifier, sql } from '../../src/platform/sql.js';
import { RetentionService } from '../../src/retention/retention.service.js';
import { execute } from '../support/database-server.js';
import { testPortal } from '../support/portal.js';
import { emptyDatabase, emptyFolder } from './support.js';

const { app, url, pool, context } = await testPortal();
const settings = app.get(SETTINGS);
const source = { settings, databaseUrl: url, db: context.db };
const original = emptyFolder({ DATABASE_URL: url, MILLRACE_DATA_DIR: settings.dataDir });
const at = (name: string) => join(original.folder, name);
const file = (name: string, content: string) => (writeFileSync(at(name), content), name);
const filesIn = (folder: string) =>
  readdirSync(folder, { recursive: true, encoding: 'utf8' }).map((name) => join(folder, name));
const SLOT = { objectId: 1, property: 'password', destination: 'there', title: 'It' };

const MODEL = {
  millrace: 1,
  sequences: [{ name: 'Tickets', startValue: 1000 }],
  fileTables: [{ name: 'Scans', fileLocation: '/claims' }],
  tables: [
    {
      name: 'Sales',
      databaseView: 'v_sales',
      attributes: [
        { name: 'Id', type: 'integer', primaryKey: true },
        { name: 'Amount', type: 'decimal', decimalPlaces: 2 },
      ],
    },
  ],
  fileExporters: [{ name: 'Payments', pipes: [{ name: 'in', from: 'Sales' }] }],
  taskPlans: [{ name: 'Morning', schedule: '30 6 * * *', tasks: [{ type: 'analysis', tables: ['Payments'] }] }],
};
const SALES = `Id,Amount\n${Array.from({ length: 20_000 }, (_, id) => `${id},${id}.25\n`).join('')}`;

mkdirSync(at('elsewhere'));
await original.ok('config', 'fileTableUploadLocation', at('elsewhere'));
await original.ok('apply', file('model.json', JSON.stringify(MODEL)));
await original.ok('import', file('sales.csv', SALES), '--table', 'Sales');
await original.ok('update', 'Sales', '--where', 'Id=7', '--set', 'Amount=1.99');
const [scanUid] = (await original.ok('upload', file('scan.txt', 'a scan'), '--table', 'Scans')).split('\t');
await app
  .get(ManagedFilesService)
  .add(context, { tag: 'bank', name: 'm.csv', source: 'upload', content: Readable.from([Buffer.from('managed')]) });
await new SecretsService(settings).store(context.db, SLOT, new Secret('sesame'));
await pool.query(`grant select on v_sales to public; create table public.not_ours ();
  select nextval(oid) from pg_class where relkind = 'S' and relnamespace = 'millrace_data'::regnamespace;
  with queued as (insert into millrace.activity (kind, title, request, status, actor_name)
    values ('run', 'Payments', '{}', 'queued', 'cli') returning id)
  insert into millrace.export (exporter_id, status, caused_by, activity_id)
  select t.id, 'due', queued.id, queued.id from queued, millrace."table" t where name = 'Payments'`);
await original.ok('backup', 'whole');

/** A digest of every table's rows, and where every sequence stands. A restore adds to the audit log. */
async function contents(databaseUrl: string) {
  const tables = await execute(
    databaseUrl,
    sql`select schemaname, tablename from pg_tables where schemaname like 'millrace%'
      and tablename not in ('audit_entry', 'stored_file') order by 1, 2`,
  );
  const digests = tables.map(
    ({ schemaname, tablename }) =>
      sql`select ${tablename} as name, md5(string_agg(t::text, '' order by t::text collate "C")) as value
      from ${identifier(schemaname, tablename)} t union all `.text,
  );
  const rest = `select sequencename, last_value::text from pg_sequences where sequencename not like 'audit%' order by 1, 2`;
  return execute(databaseUrl, sql`set timezone = 'UTC'`, { text: digests.join('') + rest } as never);
}

async function restoreInProcess(folder: string, options = {}, env = {}) {
  const target = emptyFolder({ DATABASE_URL: await emptyDatabase(), ...env });
  const restoring = withInstallation(target.settings, async (into: unknown) =>
    restoreBackup(into, await verifyBackup(folder), options),
  );
  return { ...target, url: target.env.DATABASE_URL, restoring };
}

const restored = emptyFolder();

test('restored into an empty folder, a backup gives the same records, history, files and secrets', async () => {
  expect(await restored.ok('restore-backup', at('whole'), '--resume')).toContain('the database and 3 files');
  const restoredUrl = await resolveDatabaseUrl(restored.settings);
  expect(await contents(restoredUrl)).toEqual(await contents(url));
  const history = ['export', 'Sales', '--history'];
  expect(await restored.ok(...history)).toBe(await original.ok(...history));
  const audited = sql`select id, summary from millrace.audit_entry order by id`;
  expect((await execute(restoredUrl, audited)).slice(0, -1)).toEqual(await execute(url, audited));

  const inView = sql`select sum("Amount"), has_table_privilege('public', 'v_sales', 'select') as open from v_sales`;
  expect(await execute(restoredUrl, inView)).toEqual([{ sum: '199994994.74', open: true }]);
  expect(await execute(restoredUrl, sql`select to_regclass('not_ours') as found`)).toEqual([{ found: null }]);

  const stored = filesIn(join(restored.settings.dataDir, 'files')).filter((path) => statSync(path).isFile());
  expect(stored.map((path) => readFileSync(path, 'utf8')).sort()).toEqual([SALES, 'a scan', 'managed']);
  expect(await execute(restoredUrl, sql`select root from millrace.stored_file`)).toEqual([{ root: null }]);
  expect(await restored.ok('download', 'Scans', scanUid)).toBe('a scan');
  const secret = await withInstallation(restored.settings, ({ db }: { db: unknown }) =>
    new SecretsService(restored.settings).open(db, SLOT),
  );
  expect(secret.reveal()).toBe('sesame');
});

test('a backup is for its owner alone, and neither it nor a restore replaces anything', async () => {
  expect([at('whole'), ...filesIn(at('whole'))].filter((path) => statSync(path).mode & 0o077)).toEqual([]);
  await expect(makeBackup(source, at('whole'))).rejects.toThrow('is not empty');
  expect(await restored.refused('restore-backup', at('whole'))).toContain('already holds an installation');
  const { settings: fresh } = emptyFolder();
  await expect(restoreBackup({ ...source, settings: fresh }, await verifyBackup(at('whole')))).rejects.toThrow(
    'The database already holds',
  );
  expect(existsSync(fresh.dataDir)).toBe(false);
  expect(await emptyFolder().refused('backup', 'nothing')).toContain('no installation to back up');
});

test('a backup with any part missing, changed or cut short is refused', async () => {
  const flip = (path: string) =>
    writeFileSync(
      path,
      readFileSync(path).map((byte, place) => (place === 3 ? byte ^ 1 : byte)),
    );
  for (const part of filesIn(at('whole')).filter((path) => statSync(path).isFile())) {
    for (const damage of [flip, (path: string) => truncateSync(path, 4), rmSync]) {
      cpSync(at('whole'), at('damaged'), { recursive: true });
      damage(part.replace(at('whole'), at('damaged')));
      await expect(verifyBackup(at('damaged')), part).rejects.toThrow(/is damaged|not a whole backup/);
    }
  }
});

test('a restore holds back what the original may have sent since', async () => {
  const { restoring, url: copy } = await restoreInProcess(at('whole'));
  expect((await restoring).join('\n')).toMatch(
    /Cancelled 1 queued job.*\nHeld 1 export of Payments.*\nSuspended the task plan Morning.*$/,
  );
  const states = sql`select (select status from millrace.export) as export,
    (select count(*)::integer from millrace.activity where finished_at is null) as unfinished,
    (select count(suspended_at)::integer from millrace.task_plan_state) as suspended`;
  expect(await execute(copy, states)).toEqual([{ export: 'held', unfinished: 0, suspended: 1 }]);
});

test('a restore that fails leaves nothing, and another key is refused', async () => {
  const target = emptyFolder({ DATABASE_URL: await emptyDatabase() });
  const restore = (given = target.settings) =>
    withInstallation(given, async (into: unknown) => restoreBackup(into, await verifyBackup(at('whole'))));
  await expect(restore({ ...target.settings, secretKey: 'x'.repeat(40) })).rejects.toThrow("not the backup's key");
  await execute(target.env.DATABASE_URL, sql`create table v_sales ()`);
  await expect(restore()).rejects.toThrow('sales');
  expect(await execute(target.env.DATABASE_URL, sql`select from pg_namespace where nspname like 'millrace%'`)).toEqual(
    [],
  );
  expect(filesIn(target.settings.dataDir).filter((path) => statSync(path).isFile())).toEqual([]);
});

test('a backup is of one moment, though records change and files are removed meanwhile', async () => {
  const before = await contents(url);
  const blocker = await pool.connect();
  await blocker.query('begin; lock table millrace.secret');
  const backingUp = makeBackup(source, at('busy'));
  const waiting = `select from pg_stat_activity where datname = current_database() and application_name = 'pg_dump'
    and wait_event_type = 'Lock'`;
  await expect.poll(async () => (await pool.query(waiting)).rowCount, { timeout: 30_000 }).toBe(1);
  await pool.query(`update millrace.export set status = 'sent'; delete from millrace.managed_file;
    update millrace.stored_file set table_id = 0`);
  const retention = app.get(RetentionService);
  expect((await retention.system(context)).done.join()).toContain('A backup is being made');
  await blocker.query('rollback');
  blocker.release();
  expect(await backingUp).toMatchObject({ files: { length: 3 }, problems: [] });
  expect((await retention.system(context)).done.join()).toContain('1 unreferenced file');

  const { restoring, url: copy } = await restoreInProcess(at('busy'), { resume: true });
  await restoring;
  expect(await contents(copy)).toEqual(before);
});

test('a file that the installation has lost is reported, and a cancelled backup leaves nothing', async () => {
  rmSync(join(settings.dataDir, 'files', 'imports'), { recursive: true });
  expect(await original.refused('backup', 'lacking')).toMatch(/can be restored.*\n.*imports\/.* is missing/);
  await verifyBackup(at('lacking'));
  await expect(makeBackup(source, at('cancelled'), { signal: AbortSignal.abort() })).rejects.toThrow('aborted');
  expect(readdirSync(original.folder).filter((name) => name.startsWith('cancelled'))).toEqual([]);
});

test('a server that asks for a password is given the one in DATABASE_URL, whatever its characters', async () => {
  const [own, password] = [await resolveDatabaseUrl(restored.settings), `p@ss:/?#%& 'é`];
  const { host } = new pg.Client(own);
  const as = (login: string, database: string) => `postgres://${login}@${encodeURIComponent(host)}/${database}`;
  writeFileSync(
    join(host, 'pg_hba.conf'),
    `local all guarded scram-sha-256\n${readFileSync(join(host, 'pg_hba.conf'))}`,
  );
  await execute(
    as('postgres', 'postgres'),
    sql`select pg_reload_conf()`,
    sql`create role guarded login password ${password}`,
    sql`create database guarded owner guarded template template0 encoding 'UTF8'`,
  );
  await expect(execute(as('guarded:wrong', 'guarded'))).rejects.toThrow('password authentication failed');
  const guarded = { DATABASE_URL: as(`guarded:${encodeURIComponent(password)}`, 'guarded') };
  const { restoring, settings: there } = await restoreInProcess(at('whole'), {}, guarded);
  await restoring;
  const again = await withInstallation(there, (installation) => makeBackup(installation, at('guarded')));
  expect(again).toMatchObject({ files: { length: 3 }, problems: [] });
});

test('an upgrade backs up the private database first, and that backup can be restored', async () => {
  await withInstallation(restored.settings, (installation: typeof source) =>
    installation.db.manager.dataSource.undoLastMigration(),
  );
  expect(await restored.ok('recordsets', 'Sales')).toContain('Backed up the database before upgrading');
  const backups = join(restored.settings.dataDir, 'backups');
  const [made, ...others] = readdirSync(backups).map((name) => join(backups, name));
  const { manifest } = await verifyBackup(made);
  expect([others, manifest.migrations.length]).toEqual([[], context.db.manager.dataSource.migrations.length - 1]);
  const { restoring, url: copy } = await restoreInProcess(made);
  expect((await restoring).join()).toContain('only the database');
  expect(await execute(copy, sql`select count(*) from v_sales`)).toEqual([{ count: '20000' }]);
});

test('a database or a backup from a newer version is refused, and so is one that is being restored', async () => {
  await pool.query(`insert into millrace.migrations (timestamp, name) values (1, 'Future9999999999999')`);
  expect(await original.refused('dump')).toContain('The database is from a newer version of Millrace');
  const backup = await verifyBackup(at('whole'));
  backup.manifest.migrations.push('Future9999999999999');
  await expect(restoreBackup(source, backup)).rejects.toThrow('The backup is from a newer version');
  await pool.query('create schema millrace_restoring');
  await expect(makeBackup(source, at('half'))).rejects.toThrow('is being restored');
});
