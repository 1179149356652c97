import { createHash, randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { PassThrough, Readable } from 'node:stream';
import { buffer, text } from 'node:stream/consumers';
import { CreateMultipartUploadCommand, ListMultipartUploadsCommand, ListObjectsV2Command } from '@aws-sdk/client-s3';
import { describe, expect, test } from 'vitest';
import { TokensService } from '../../src/access/tokens.service.js';
import { makeBackup } from '../../src/backup/make-backup.js';
import { restoreBackup, verifyBackup } from '../../src/backup/restore-backup.js';
import { withInstallation } from '../../src/backup/with-installation.js';
import { requireOwnStore } from '../../src/files/own-store.js';
import { ManagedFilesService } from '../../src/managed-files/managed-files.service.js';
import { dataFiles } from '../../src/platform/files/data-files.js';
import { Measure } from '../../src/platform/files/measure.js';
import { Secret } from '../../src/platform/secrets/secret.js';
import { SecretsService } from '../../src/platform/secrets/secrets.service.js';
import { readSettings, SETTINGS } from '../../src/platform/settings.js';
import { createPortal } from '../../src/portal/create-portal.js';
import { form } from '../api/client.js';
import { httpServer } from '../datasource/servers.js';
import { filesUnder, picture } from '../files/support.js';
import { testPortal } from '../support/portal.js';
import { startServer } from '../support/server.js';
import { startSeaweed } from './seaweed.js';
import { emptyDatabase, emptyFolder } from './support.js';

const { client, envFor } = await startSeaweed();
const storeIn = (prefix: string, more = {}) => dataFiles(emptyFolder({ ...envFor(prefix), ...more }).settings);
const SOON = new Date(Date.now() + 3_600_000);
const sha256 = (content: Buffer) => createHash('sha256').update(content).digest('hex');
const unfinished = async () => (await client.send(new ListMultipartUploadsCommand({ Bucket: 'files' }))).Uploads ?? [];

async function keysUnder(Prefix: string) {
  const { Contents = [] } = await client.send(new ListObjectsV2Command({ Bucket: 'files', Prefix }));
  return Contents.map(({ Key }) => Key);
}

describe('the store', () => {
  const { settings } = emptyFolder(envFor('store'));
  const store = dataFiles(settings);
  const listed = (directory: string, before = SOON) => Readable.from(store.list(directory, before)).toArray();
  const large = randomBytes(17 * 1024 ** 2);

  test('a file is put under any name, read in part, listed by age and removed', async () => {
    const key = 'a/é +%20&?#/file';
    expect(await store.put(key, Readable.from(['héllo ', 'world']))).toMatchObject({ key, size: 12 });
    await store.put('ab/empty', Readable.from([]));
    expect(await text(await store.get(key, { start: 7, end: 9 }))).toBe('wor');
    expect(await text(await store.get('ab/empty'))).toBe('');
    expect([await listed('a'), await listed('a', new Date(0))]).toEqual([[key], []]);
    for (const again of [key, key, 'never/there']) await store.remove(again);
    await expect(store.get(key)).rejects.toThrow('no longer kept');
    await expect(store.withLocalPath(key, () => Promise.resolve())).rejects.toThrow('no longer kept');
    await expect(store.get('../ready')).rejects.toThrow('not a place inside');
  });

  test('a large file goes in parts, and its local copy lasts only as long as the work', async () => {
    const stored = await store.put('large', Readable.from([large]));
    expect(stored).toEqual({ key: 'large', size: large.length, hash: sha256(large) });
    const [start, end] = [16 * 1024 ** 2 - 5, 16 * 1024 ** 2 + 5];
    expect(await buffer(await store.get('large', { start, end }))).toEqual(large.subarray(start, end + 1));
    expect(await store.withLocalPath('large', async (path) => sha256(readFileSync(path)))).toBe(stored.hash);
    await expect(store.withLocalPath('large', () => Promise.reject(new Error('Unread')))).rejects.toThrow('Unread');
    expect(filesUnder(settings.dataDir)).toEqual([]);
  });

  test.each(['fails', 'is cancelled'])('a file that %s after its first part leaves nothing', async (ending) => {
    const [content, cancel] = [new PassThrough(), new AbortController()];
    const putting = store.put('half/file', content, cancel.signal);
    content.write(large);
    await expect.poll(unfinished, { timeout: 30_000 }).toHaveLength(1);
    if (ending === 'fails') content.destroy(new Error('Cut off'));
    else cancel.abort();
    await expect(putting).rejects.toThrow(ending === 'fails' ? 'Cut off' : 'aborted');
    expect([await unfinished(), await keysUnder('store/half')]).toEqual([[], []]);
  });

  test('the parts that a crash left are removed with their file', async () => {
    for (const Key of ['store/crash/a', 'store/crash/ab'])
      await client.send(new CreateMultipartUploadCommand({ Bucket: 'files', Key }));
    await store.remove('crash/a');
    expect((await unfinished()).map(({ Key }) => Key)).toEqual(['store/crash/ab']);
  });

  test('a listing goes through every page, and has old unfinished files too', async () => {
    const object = (key: string) =>
      `<Contents><Key>p/${key}</Key><LastModified>2020-01-01T00:00:00Z</LastModified></Contents>`;
    const begun = (key: string, year: number) =>
      `<Upload><Key>p/${key}</Key><Initiated>${year}-01-01T00:00:00Z</Initiated></Upload>`;
    const more = '<IsTruncated>true</IsTruncated><NextContinuationToken>next</NextContinuationToken>';
    const server = await httpServer(({ url }, response) => {
      const page = url.includes('token=next') ? object('b') + object('folder/') : object('a') + more;
      response.end(`<Result>${url.includes('uploads') ? begun('old', 2020) + begun('new', 2999) : page}</Result>`);
    });
    const paged = storeIn('p', { MILLRACE_S3_ENDPOINT: server.url });
    expect(await Readable.from(paged.list('', SOON)).toArray()).toEqual(['a', 'b', 'old']);
  });

  test('wrong keys, a server that is away and a reply that is cut short are told in plain words', async () => {
    const wrong = storeIn('store', { MILLRACE_S3_SECRET_ACCESS_KEY: 'wrong' });
    await expect(wrong.put('x', Readable.from([large, large, large, large]))).rejects.toThrow(
      'does not accept the keys',
    );
    await expect(storeIn('', { MILLRACE_S3_BUCKET: 'other' }).get('x')).rejects.toThrow('no such bucket');
    const server = await httpServer((_request, response) =>
      response.writeHead(200, { 'Content-Length': 100 }).write('A,B\n1,2\n', () => response.destroy()),
    );
    const failing = storeIn('store', { MILLRACE_S3_ENDPOINT: server.url });
    await expect(failing.withLocalPath('x', () => Promise.resolve())).rejects.toThrow('failed (ECONNRESET)');
    server.close();
    await expect(failing.put('x', Readable.from(['x']))).rejects.toThrow('failed (ECONNREFUSED)');
  });

  test('a reader that stops early lets go of its connection', async () => {
    let closed: Promise<unknown> | undefined;
    const server = await httpServer((_request, response) => ((closed = once(response, 'close')), response.write('a')));
    (await storeIn('store', { MILLRACE_S3_ENDPOINT: server.url }).get('x')).destroy();
    await expect(closed).resolves.toEqual([]);
  });

  test('a file past the limit of size is refused', async () => {
    await expect(text(new Measure(0).passing(Readable.from(['x'])))).rejects.toThrow('no file of more than 0 GB');
  });

  test.each([
    ['MILLRACE_S3_BUCKET', '', 'MILLRACE_S3_ENDPOINT needs MILLRACE_S3_BUCKET'],
    ['MILLRACE_S3_BUCKET', 'files/../x', "must be a bucket's name"],
    ['MILLRACE_S3_ENDPOINT', 'http://id:key@127.0.0.1', /must have the form https:\/\/host:port\.$/],
    ['MILLRACE_S3_REGION', 'eu west', "must be a region's code"],
    ['MILLRACE_S3_SECRET_ACCESS_KEY', '', 'Set both'],
    ['MILLRACE_SECRET_KEY', '', 'every machine has the same key'],
  ])('%s=%s is refused', (name, value, refusal) => {
    expect(() => readSettings({ ...envFor('store'), [name]: value })).toThrow(refusal);
  });
});

describe('a portal and a worker with data folders of their own', async () => {
  const { s3, secretKey } = readSettings(envFor('shared'));
  const portal = await testPortal((settings, url) => createPortal({ ...settings, s3, secretKey }, url));
  const { app, url, pool, context } = portal;
  const settings = app.get(SETTINGS);
  const other = emptyFolder({ ...envFor('shared'), DATABASE_URL: url });
  await portal.addUser('Designer');
  const [{ id: userId }] = (await pool.query('select id from millrace.user_account')).rows;
  const token = await app.get(TokensService).create(context, userId, 'Tests', null);
  const api = (baseUrl: string, path: string, body?: string | FormData, headers = {}) =>
    fetch(`${baseUrl}/api${path}`, {
      method: body ? 'POST' : 'GET',
      body,
      headers: { Authorization: `Bearer ${token}`, ...headers },
    });
  const ok = async (...request: Parameters<typeof api>) => {
    const response = await api(...request);
    expect(response.ok, await response.clone().text()).toBe(true);
    return response;
  };
  const LINES = 'Net\n2.5\nlots\n';
  const SLOT = { objectId: 1, property: 'password', destination: 'there', title: 'It' };
  const scan = await picture('red').png().toBuffer();
  let uid: number;

  test('share uploads, originals, rejected rows, file tables, thumbnails, managed files and the key', async () => {
    const net = [{ name: 'Net', type: 'decimal' }];
    const model = {
      millrace: 1,
      fileTables: [{ name: 'Scans', fileLocation: '/claims' }],
      fileCollectors: [{ name: 'Statements', sourceType: 'managedFile', tag: 'bank', attributes: net }],
      tables: [
        { name: 'Lines', attributes: net },
        {
          name: 'Bank',
          pipes: [{ name: 'in', from: 'Statements' }],
          attributes: [{ ...net[0], expression: 'in.Net' }],
        },
      ],
    };
    const here = portal.baseUrl;
    await ok(here, '/model', JSON.stringify(model));
    const content = Readable.from([Buffer.from('Net\n7.25\n')]);
    await app.get(ManagedFilesService).add(context, { tag: 'bank', name: 'm.csv', source: 'upload', content });

    const away = await httpServer((_request, response) => response.writeHead(500).end());
    const cutOff = emptyFolder({ ...envFor('shared'), DATABASE_URL: url, MILLRACE_S3_ENDPOINT: away.url });
    expect(await cutOff.refused('run', 'Bank')).toMatch(/^(?!.*stops every run).*The file store cannot be used/s);

    // Only that one has a worker.
    const server = await startServer(other);
    const there = server.baseUrl;
    const imported = await ok(here, '/tables/Lines/imports?wait=60&skipBadRows=true', form(LINES));
    const recordset = `/tables/Lines/recordsets/${(await imported.json()).recordsets[0].id}`;
    expect(await (await ok(there, `${recordset}/original`)).text()).toBe(LINES);
    expect(await (await ok(here, `${recordset}/rejected`)).text()).toContain('lots');
    await ok(here, '/tables/Bank/runs?wait=60', '{}');
    expect((await (await ok(here, '/tables/Bank/records')).json()).records).toMatchObject([
      { values: { Net: '7.25' } },
    ]);

    ({ uid } = await (await ok(there, '/tables/Scans/files', form(scan as never, 'scan.png'))).json());
    const part = await ok(here, `/tables/Scans/files/${uid}`, undefined, { Range: 'bytes=1-3' });
    expect([part.status, await part.text()]).toEqual([206, 'PNG']);
    const [{ values }] = (await (await ok(here, '/tables/Scans/records')).json()).records;
    expect(values.Path).toBe('s3://files/shared/tables/claims');
    const [{ id }] = (await pool.query('select id from millrace.file_table')).rows;
    const thumbnail = await (await portal.signIn('Viewer')).get(`/tables/${id}/files/${uid}/thumbnail`);
    expect(thumbnail.headers.get('content-type')).toBe('image/webp');

    await new SecretsService(settings).store(context.db, SLOT, new Secret('sesame'));
    expect((await new SecretsService(other.settings).open(context.db, SLOT))?.reveal()).toBe('sesame');
    await server.stop();
    expect(server.output()).not.toMatch(/Warning|made-up/);
    expect([settings, other.settings].flatMap(({ dataDir }) => filesUnder(dataDir))).toEqual([]);
  });

  test('refuse another store than their own, and no other installation can take theirs', async () => {
    expect(await emptyFolder({ DATABASE_URL: url }).refused('dump')).toContain('files are in s3://files/shared');
    await expect(requireOwnStore(context.db, readSettings(envFor('wrong')))).rejects.toThrow('s3://files/shared');
    const forgetful = { settings: emptyFolder().settings, databaseUrl: url, db: context.db };
    await expect(makeBackup(forgetful, join(other.folder, 'lacking'))).rejects.toThrow('s3://files/shared');
    const second = emptyFolder({ ...envFor('shared'), DATABASE_URL: await emptyDatabase() });
    expect(await second.refused('dump')).toContain('s3://files/shared is not empty');
  });

  test('move from the bucket to a folder, and on to another bucket, by backup and restore', async () => {
    const restore = (into: typeof other, name: string, given = into.settings) =>
      withInstallation(given, async (it) => restoreBackup(it, await verifyBackup(join(other.folder, name))));
    await makeBackup({ settings, databaseUrl: url, db: context.db }, join(other.folder, 'first'));
    const inFolder = emptyFolder({ DATABASE_URL: await emptyDatabase() });
    await restore(inFolder, 'first');
    expect(filesUnder(join(inFolder.settings.dataDir, 'files'))).toHaveLength(4);
    await withInstallation(inFolder.settings, async (it) => {
      await requireOwnStore(it.db, it.settings);
      await expect(requireOwnStore(it.db, readSettings(envFor('late')))).rejects.toThrow('are in its data folder');
      expect((await makeBackup(it, join(other.folder, 'second'))).problems).toEqual([]);
    });

    const moved = emptyFolder({ ...envFor('moved'), DATABASE_URL: await emptyDatabase() });
    await expect(restore(moved, 'second', { ...moved.settings, s3 })).rejects.toThrow('is not empty');
    await restore(moved, 'second');
    const renamed = (await keysUnder('shared/')).map((key) => key?.replace('shared', 'moved'));
    expect(await keysUnder('moved/')).toEqual(renamed);
    await moved.ok('download', 'Scans', String(uid), '--output', 'scan.png');
    expect(readFileSync(join(moved.folder, 'scan.png'))).toEqual(scan);
  });
});
