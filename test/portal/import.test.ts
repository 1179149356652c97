import { existsSync, readdirSync } from 'node:fs';
import { request } from 'node:http';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { expectAccessible } from '../support/browser.js';
import { HTMX } from '../support/portal.js';
import { cells, link, testScreens, words } from './screens.js';

const screens = await testScreens();
const { load, idOf, rows, work } = screens;
const designer = await screens.signIn('Designer');
const editor = await screens.signIn('Editor');
const folder = join(screens.dataDir, 'uploads');
const stored = () => (existsSync(folder) ? readdirSync(folder) : []);
const values = async (id: number) => cells((await editor.get(`/tables/${id}`)).text).map((row) => row[1]);
const AMBIGUOUS = 'When,N\n03/04/2026,1\n';

async function upload(client: typeof editor, destination: string, text: string, name = 'file.csv', headers = {}) {
  const form = new FormData();
  form.append('file', new Blob([text]), name);
  const answer = await client.post(`/import?${destination}`, form, { ...HTMX, ...headers });
  return { ...answer, id: /id="import-(\d+)"/.exec(answer.text)?.[1] };
}

/** An upload that has begun, and claims to be `length` bytes long. */
function begin(length: number) {
  const headers = {
    cookie: designer.cookie,
    'X-CSRF-Token': designer.csrfToken,
    'Content-Type': 'multipart/form-data; boundary=b',
    'Content-Length': length,
  };
  const sending = request(`${screens.baseUrl}/import?name=Partial`, { method: 'POST', headers }).on(
    'error',
    () => undefined,
  );
  sending.write(`--b\r\nContent-Disposition: form-data; name="file"; filename="a.csv"\r\n\r\n${'1\n'.repeat(5000)}`);
  return sending;
}

test('a file becomes a table, with its count, notes and a link to its records', async () => {
  const name = 'Zoë <img src=x> 売上.csv';
  const { id } = await upload(
    designer,
    `name=${encodeURIComponent('<script>')}`,
    'Report\n\nA;B\n=1+1;2\n<script>;3\n',
    name,
  );
  await work();
  const { text, headers } = await designer.get(`/import/${id}`, HTMX);
  expect(words(text)).toMatch(/Loaded 2 records into <script>\..*semicolon/i);
  expect(headers.get('HX-Trigger')).toContain('model-changed');
  expect(link(text, 'Show Data')).toBe(`/tables/${await idOf('<script>')}`);
  expect(await values(await idOf('<script>'))).toEqual(['=1+1', '<script>']);
  expect(await rows('select file_name from millrace.recordset')).toEqual([{ file_name: name }]);
  expect(text + (await designer.get('/import')).text).not.toMatch(/<script>|<img src=x/);
  expect(stored()).toEqual([]);
});

test('an editor replaces the picture of a Latest table, and adds to an All table', async () => {
  await upload(designer, 'name=Adding&range=all', 'N\n1');
  await work();
  const [replaced, added] = [await load('Replacing', 'N\n1'), await idOf('Adding')];
  for (const id of [replaced, added]) await upload(editor, `table=${id}`, 'N\n2');
  await work();
  expect([await values(replaced), await values(added)]).toEqual([['2'], ['1', '2']]);
});

test('a refused upload stores nothing and queues nothing', async () => {
  const id = await load('Kept', 'N\n1');
  await screens.apply({
    name: 'Computed',
    pipes: [{ name: 'in', from: 'Kept' }],
    attributes: [{ name: 'N', type: 'integer', expression: 'in.N' }],
  });
  const refusals = [
    [await upload(await screens.signIn('Viewer'), `table=${id}`, 'N\n2'), 'Your role'],
    [await upload(editor, 'name=New', 'N\n2'), 'Your role'],
    [await upload(designer, 'name=New', 'N\n2', 'a.csv', { 'X-CSRF-Token': 'wrong' }), 'out of date'],
    [await upload(designer, 'name=kept', 'N\n2'), 'already a table Kept'],
    [await upload(designer, 'name=+', 'N\n2'), 'name is needed'],
    [await upload(designer, '', 'N\n2'), 'Choose an existing table'],
    [await upload(designer, `table=${await idOf('Computed')}`, 'N\n2'), 'is computed'],
    [await designer.post('/import?name=New', { path: 'file.csv' }), 'Choose a file'],
  ] as const;
  for (const [{ text }, message] of refusals) expect(words(text)).toContain(message);
  expect([stored(), await rows("select id from millrace.activity where status = 'queued'")]).toEqual([[], []]);
});

test('two files cannot both make the same new table', async () => {
  await upload(designer, 'name=Twice', 'N\n1');
  expect(words((await upload(designer, 'name=twice', 'N\n2')).text)).toContain('Another import is making');
  await work();
  expect(await values(await idOf('Twice'))).toEqual(['1']);
});

test('an upload that is broken off, or too large, leaves no file', async () => {
  const broken = begin(1_000_000);
  await expect.poll(stored, { timeout: 20_000 }).toHaveLength(1);
  broken.destroy();
  await expect.poll(stored, { timeout: 20_000 }).toEqual([]);

  const huge = begin(3 * 1024 ** 3);
  const status = await new Promise((resolve) => huge.on('response', ({ statusCode }) => resolve(statusCode)));
  huge.destroy();
  expect([status, stored()]).toEqual([422, []]);
});

test('a failure shows its details, and changes nothing', async () => {
  const table = await load('Strict', 'N\n1');
  const { id } = await upload(editor, `table=${table}`, 'N\n2\n<b>many');
  await work();
  expect(words((await editor.get(`/import/${id}`)).text)).toMatch(/line 3.*<b>many/);
  expect([await values(table), stored()]).toEqual([['1'], []]);
});

test('an editor sees and cancels their own imports, and no one else’s', async () => {
  const table = await load('Shared', 'N\n1');
  const { id } = await upload(editor, `table=${table}`, 'N\n2');
  const other = await screens.signIn('Editor');
  for (const path of [`/console/${id}`, `/import/${id}`])
    expect([(await editor.get(path)).status, (await other.get(path)).status]).toEqual([200, 403]);
  for (const path of [`/console/${id}/cancel`, `/import/${id}/answer`])
    expect((await other.post(path)).status).toBe(403);
  expect((await other.get('/import')).text).not.toContain('/console/');
  await editor.post(`/console/${id}/cancel`);
  expect(await rows('select status from millrace.activity where id = $1', id)).toEqual([{ status: 'cancelled' }]);
});

test('an answer imports the same file again, once', async () => {
  const { id } = await upload(designer, 'name=Dates&range=all', AMBIGUOUS);
  await work();
  expect((await designer.get(`/console/${id}`)).text).toContain('name="reading" value="MM/dd/yyyy"');
  const answer = async (reading: string) => (await designer.post(`/import/${id}/answer`, { reading })).status;
  expect(await answer('yyyy')).toBe(422);
  expect((await Promise.all([answer('MM/dd/yyyy'), answer('MM/dd/yyyy')])).sort()).toEqual([303, 422]);
  await work();
  expect(await values(await idOf('Dates'))).toEqual(['2026-03-04']);
});

test('a question from the command line cannot be answered here, so its file is left alone', async () => {
  await expect(load('Typed', AMBIGUOUS)).rejects.toThrow('ambiguous');
  const [{ id }] = await rows('select max(id) as id from millrace.activity');
  expect((await designer.post(`/import/${id}/answer`, { reading: 'MM/dd/yyyy' })).status).toBe(422);
  expect(existsSync(join(screens.dataDir, 'file.csv'))).toBe(true);
});

test('in a browser, files dropped on any screen are imported, also while the user looks elsewhere', async () => {
  const { page, centre } = await screens.browse('Designer', '/console');
  const files = [
    ['Fees.csv', 'Fee\n1\n2'],
    ['Due.csv', AMBIGUOUS],
    ['strict.csv', 'Other\n1'],
  ];
  await page.evaluate(`{
    const dataTransfer = new DataTransfer();
    for (const [name, text] of ${JSON.stringify(files)}) dataTransfer.items.add(new File([text], name));
    document.body.dispatchEvent(new DragEvent('drop', { dataTransfer, bubbles: true, cancelable: true }));
  }`);
  const card = (name: string) => centre.locator('.import-file', { hasText: name });
  await card('strict.csv').getByText('The file will replace').waitFor();
  await expectAccessible(page);
  await centre.getByRole('button', { name: 'Import all' }).click();
  await expect.poll(() => centre.locator('[data-status="queued"]').count(), { timeout: 20_000 }).toBe(3);
  await page.getByRole('link', { name: 'Home' }).click();
  await centre.locator('#home').waitFor();
  await work();
  await page.locator('#repository-tree').getByRole('link', { name: 'Fees' }).waitFor();

  await page.goBack();
  await card('Due.csv')
    .getByRole('button', { name: /Day first/ })
    .click();
  await card('strict.csv').getByRole('button', { name: 'Choose a table again' }).click();
  await card('strict.csv').getByLabel('Into').selectOption('new');
  await card('strict.csv').getByRole('button', { name: 'Import' }).click();
  await card('strict.csv').getByText('There is already a table Strict').waitFor();
  await card('Due.csv').getByText('Queued').waitFor();
  await work();
  await card('Due.csv').getByText('Loaded 1 record into Due.').waitFor();
  await expectAccessible(page);
  expect([await values(await idOf('Fees')), await values(await idOf('Due'))]).toEqual([['1', '2'], ['2026-04-03']]);
});

test('a last line that looks like a total is a warning, on the card and in the console', async () => {
  const { id } = await upload(designer, 'name=Totalled', 'Item,N\na,1\nb,2\nTotal,3\n');
  await work();
  const { text } = await designer.get(`/import/${id}`, HTMX);
  expect(text).toMatch(/Loaded 3 records.*class="notice warning".*Line 4 starts with/s);
  expect(text.match(/Line 4 starts with/g)).toHaveLength(1);
  const [newest] = cells((await designer.get('/console', HTMX)).text);
  expect(newest?.slice(1, 5)).toEqual(['file.csv into Totalled', 'Complete', '0', '1']);
});
