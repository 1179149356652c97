import { expect, test } from 'vitest';
import { ChangesService, type NamedChange } from '../../src/changes/changes.service.js';
import { restore } from '../../src/engine/rollback/restore.js';
import { UploadingService } from '../../src/files/uploading.service.js';
import { ObjectsService } from '../../src/model/objects.service.js';
import { words } from '../portal/screens.js';
import { refusal } from '../support/engine.js';
import { HTMX } from '../support/portal.js';
import { testFiles } from './support.js';

const files = await testFiles();
const { screens, engine, editor, applyFile, fileTable, upload, configure, fetchAs, stored, systemTask, prune } = files;
const change = async (name: string, action: NamedChange['action'], where: object, set: object = {}) => {
  const pairs = (values: object) => Object.entries(values).map(([key, value]) => [key, String(value)] as const);
  const tableId = await screens.idOf(name);
  return engine.services
    .get(ChangesService)
    .change(engine.context, tableId, { action, where: pairs(where), set: pairs(set) });
};
const statusOf = async ({ url }: { url: string }) => (await editor.get(url)).status;

test('people amend five attributes, and nothing else puts records or attributes into a file table', async () => {
  const id = await fileTable('Docs');
  const { uid: UID } = await upload(id, 'a.txt', 'x');
  const amended = { Name: 'Lease', Label: 'signed', 'Content Id': '<a@b>', Inline: 't', 'Folder Id': '77' };
  await change('Docs', 'update', { UID }, { ...amended, Inline: true });
  expect(await engine.read('Docs', Object.keys(amended))).toEqual([Object.values(amended)]);
  for (const name of [
    'Original File Name',
    'Extension',
    'Mime Type',
    'Created DTM',
    'Created By',
    'File Size',
    'Path',
    'Url',
  ])
    expect(await refusal(change('Docs', 'update', { UID }, { [name]: 1 }))).toContain(`${name} is filled in when`);
  expect(await refusal(change('Docs', 'insert', {}, { Name: 'x' }))).toContain('only from uploading');
  expect(await refusal(engine.load('Docs', 'Name\nx\n', { force: true }))).toContain('only from uploading');
  expect(await refusal(applyFile({ fileTables: [{ name: 'Docs', attributes: [] }] }))).toContain(
    '"attributes" is not a known key',
  );
  expect(await refusal(engine.apply({ name: 'docs' }))).toContain('Another table is already named');
  const designer = await screens.signIn('Designer');
  const added = await designer.post('/tabs/attribute/new', { _opened: '{}', _table: String(id), name: 'More' }, HTMX);
  expect(words(added.text)).toContain('Docs is a file table: no attribute can be added to it.');
  await fileTable('Docs', { readOnly: true });
  expect(await refusal(change('Docs', 'update', { UID }, { Label: 'x' }))).toContain('Docs is Read Only');
  const audited = await screens.rows(`select summary from millrace.audit_entry where object_name = 'Docs' order by id`);
  expect(audited.map(({ summary }) => summary)).toEqual([
    'Created file table Docs',
    'Inserted 1 record',
    'Updated 1 record',
    'Changed file table Docs',
  ]);
});

test('a pipe reads a file table', async () => {
  const id = await fileTable('Read');
  await upload(id, 'a.txt', 'x'.repeat(1025));
  await upload(id, 'b.txt', 'x');
  await engine.apply({
    name: 'Sizes',
    type: 'aggregate',
    pipes: [{ name: 'in', from: 'Read', group: ['Extension'] }],
    attributes: [{ name: 'KB', type: 'integer', expression: 'sum(in."File Size")' }],
  });
  await engine.run('Sizes');
  expect(await engine.values('Sizes', 'KB')).toEqual(['3']);
});

test('a stored file goes only once no version that could come back refers to it', async () => {
  await configure({ deleteTempAfterDays: 14 });
  const id = await fileTable('Kept');
  const [deleted, kept, undone] = [await upload(id, 'a', 'a'), await upload(id, 'b', 'b'), await upload(id, 'c', 'c')];
  await engine.rollback('Kept');
  await systemTask();
  expect(await statusOf(undone)).toBe(404);
  await restore(engine.context, await engine.models.current(engine.context), await engine.table('Kept'));
  expect(await (await fetchAs(undone.url)).text()).toBe('c');
  await engine.rollback('Kept');

  await change('Kept', 'update', { UID: kept.uid }, { Label: 'amended' });
  await change('Kept', 'delete', { UID: deleted.uid });
  await configure({ deleteTempAfterDays: 0 });
  await systemTask();
  expect([stored('Kept').length, await statusOf(deleted)]).toEqual([2, 404]);

  const page = `/tables/${id}/records/${deleted.uid}`;
  const seen = /name="seen" value="(\d+)"/.exec((await editor.get(page)).text)![1]!;
  await editor.post(`${page}/restore`, { seen, version: String(deleted.uid) }, HTMX);
  expect(await (await fetchAs(deleted.url)).text()).toBe('a');

  await change('Kept', 'delete', { UID: deleted.uid });
  await fileTable('Kept', { retention: { keepSupersededRecordsets: 0 } });
  await prune(id);
  await systemTask();
  expect([stored('Kept').length, await (await fetchAs(kept.url)).text()]).toEqual([1, 'b']);
});

test('of several files that fail part-way none is kept, and the system task clears up after a crash', async () => {
  const id = await fileTable('Half');
  const uploading = screens.app.get(UploadingService);
  const arrival = (content: AsyncIterable<string>) => async (store, key) => ({
    file: await store.put(key, content),
    fileName: 'a',
  });
  async function* parts(ending: () => Promise<unknown>) {
    yield 'begun';
    await ending();
  }
  const full = () => Promise.reject(Object.assign(new Error('No space'), { code: 'ENOSPC' }));
  const failing = uploading.upload(screens.context, id, [arrival(parts(async () => {})), arrival(parts(full))]);
  await expect(failing).rejects.toThrow("The server's disk is full");
  expect([stored('Half'), await engine.recordsets('Half')]).toEqual([[], []]);

  let end!: () => void;
  const stalled = uploading.upload(screens.context, id, [
    arrival(parts(() => new Promise<void>((resolve) => (end = resolve)))),
  ]);
  await expect.poll(() => stored('Half')).toHaveLength(1);
  await systemTask();
  expect(stored('Half')).toHaveLength(1);
  await screens.rows(`update millrace.stored_file set begun_at = now() - interval '25 hours' where table_id = $1`, id);
  await systemTask();
  expect(stored('Half')).toEqual([]);
  end();
  await expect(stalled).rejects.toThrow();
});

test('a File attribute always leads to a file', async () => {
  const [id] = [await fileTable('Receipts'), await fileTable('Others')];
  const claims = (fileTable: string, type = 'file') => ({
    name: 'Claims',
    attributes: [
      { name: 'Ref' },
      { name: 'Receipt', type, fileTable },
      { name: 'Papers', type: 'files', fileTable: 'Receipts' },
    ],
  });
  expect(await refusal(engine.apply({ name: 'Claims', attributes: [{ name: 'R', type: 'file' }] }))).toContain(
    'File Table is needed',
  );
  expect(await refusal(engine.apply(claims('Claims')))).toContain('There is no file table "Claims"');
  await engine.apply(claims('Receipts'));
  expect(await refusal(engine.services.get(ObjectsService).remove(engine.context, id))).toContain('Receipt');

  const { uid: UID, folderId } = await upload(id, 'a.txt', 'x');
  await upload(id, 'b.txt', 'x', `?folder=${folderId}`);
  expect(await refusal(change('Claims', 'insert', {}, { Receipt: 99 }))).toContain(
    'Receipts has no file with the UID 99',
  );
  expect(await refusal(change('Claims', 'insert', {}, { Papers: 9999 }))).toContain('no file with the Folder Id 9999');
  await change('Claims', 'insert', {}, { Ref: 'A', Receipt: UID, Papers: folderId });
  const grid = (await editor.get(`/tables/${await screens.idOf('Claims')}`)).text;
  expect(grid).toContain(`src="/tables/${id}/files/${UID}/thumbnail"`);
  expect(grid).toContain('>2 files</a>');
  await engine.apply({
    name: 'Named',
    pipes: [
      { name: 'in', from: 'Claims' },
      { name: 'scan', from: 'Receipts', type: 'lookup', index: { UID: 'in.Receipt' } },
    ],
    attributes: [{ name: 'Name', expression: 'scan.Name' }],
  });
  await engine.run('Named');
  expect(await engine.values('Named', 'Name')).toEqual(['a.txt']);

  expect(await refusal(change('Receipts', 'delete', { UID }))).toContain(
    'while Receipt of a record of Claims refers to it',
  );
  expect(await refusal(engine.rollback('Receipts', 2))).toContain('but Receipt of a record of Claims refers to it');
  for (const changed of [claims('Others'), claims('Receipts', 'files')])
    expect(await refusal(engine.apply(changed))).toContain('would then lead to other files');
  await change('Claims', 'delete', { Ref: 'A' });
  expect((await change('Receipts', 'delete', { UID })).deleted).toBe(1);
});

test('only a web address is a link, and only a file of this installation has a preview', async () => {
  const id = await fileTable('Linked');
  const { url, uid } = await upload(id, 'a.txt', 'x');
  await engine.apply({ name: 'Sites', attributes: [{ name: 'Site', display: 'preview' }] });
  const sites = [
    url,
    `https://example.com${url}`,
    'https://example.com/a.png?"><b>',
    'javascript:alert(1)',
    '//example.com',
  ];
  for (const Site of sites) await change('Sites', 'insert', {}, { Site });
  const body = /<tbody>.*<\/tbody>/s.exec((await editor.get(`/tables/${await screens.idOf('Sites')}`)).text)![0];
  expect(body.match(/<img src="[^"]*"/g)).toEqual([`<img src="/tables/${id}/files/${uid}/thumbnail"`]);
  expect([...body.matchAll(/href="([^"]*)" target/g)].map(([, href]) => href)).toEqual([
    sites[1],
    'https://example.com/a.png?&quot;&gt;&lt;b&gt;',
  ]);
});
