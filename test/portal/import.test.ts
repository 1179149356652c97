import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { request } from 'node:http';
import { join } from 'node:path';
import ExcelJS from 'exceljs';
import type { Page } from 'playwright-core';
import { expect, test } from 'vitest';
import { ChangesService } from '../../src/changes/changes.service.js';
import { behindTheModel } from '../support/behind-the-model.js';
import { expectAccessible, follow } from '../support/browser.js';
import { HTMX } from '../support/portal.js';
import { link, testScreens, words } from './screens.js';

const screens = await testScreens();
const { load, idOf, rows, work } = screens;
const designer = await screens.signIn('Designer');
const editor = await screens.signIn('Editor');
const folder = join(screens.dataDir, 'files', 'imports');
const stored = () => (existsSync(folder) ? readdirSync(folder) : []);
const AMBIGUOUS = 'When,N\n03/04/2026,1\n';

async function records(id: number, ...names: string[]) {
  const all = JSON.parse((await editor.get(`/tables/${id}/download?format=json`)).text) as Record<string, string>[];
  return all.flatMap((record) => names.map((name) => record[name]));
}

async function upload(client: typeof editor, text: string, name = 'file.csv', table?: number, headers = {}) {
  const form = new FormData();
  form.append('file', new Blob([text]), name);
  const answer = await client.post(table ? `/import?table=${table}` : '/import', form, { ...HTMX, ...headers });
  const address = `/import/uploads/${/id="upload-(\d+)"/.exec(answer.text)?.[1]}`;
  const choose = (fields: Record<string, string>) =>
    client.post(address, { table: `${table ?? 'new'}`, ...fields }, HTMX);
  const start = async (fields: Record<string, string> = {}) => {
    const card = await choose({ ...fields, action: 'import' });
    return { ...card, id: /id="import-poll-(\d+)"/.exec(card.text)?.[1] };
  };
  return { ...answer, address, choose, start };
}

/** An upload that has begun, and claims to be `length` bytes long. */
function begin(length: number) {
  const headers = {
    cookie: designer.cookie,
    'X-CSRF-Token': designer.csrfToken,
    'Content-Type': 'multipart/form-data; boundary=b',
    'Content-Length': length,
  };
  const sending = request(`${screens.baseUrl}/import`, { method: 'POST', headers }).on('error', () => undefined);
  sending.write(`--b\r\nContent-Disposition: form-data; name="file"; filename="a.csv"\r\n\r\n${'1\n'.repeat(5000)}`);
  return sending;
}

function drop(page: Page, files: Record<string, string>) {
  return page.evaluate(`{
    const dataTransfer = new DataTransfer();
    for (const [name, text] of ${JSON.stringify(Object.entries(files))}) dataTransfer.items.add(new File([text], name));
    document.body.dispatchEvent(new DragEvent('drop', { dataTransfer, bubbles: true, cancelable: true }));
  }`);
}

test('a file becomes a table, with its count, notes, a link to its records and its original', async () => {
  const [name, content] = ['Zoë <img src=x> 売上.csv', 'Report\n\nA;<script>\n=1+1;2\n<script>;3\n'];
  const file = await upload(designer, content, name);
  const preview = (await designer.get(file.address)).text + (await designer.get('/import')).text;
  const { id } = await file.start({ name: '<script>' });
  await work();
  const { text, headers } = await designer.get(`/import/${id}`, HTMX);
  expect(words(text)).toMatch(/Loaded 2 records into <script>\..*semicolon/i);
  expect(headers.get('HX-Trigger')).toContain('model-changed');
  const table = await idOf('<script>');
  expect([link(text, 'Show Data'), await records(table, 'A')]).toEqual([`/tables/${table}`, ['=1+1', '<script>']]);
  expect(preview + text).not.toMatch(/<script>|<img src=x/);
  const [recordset] = await rows('select id from millrace.recordset where file_name = $1', name);
  const original = await editor.get(`/tables/${table}/recordsets/${recordset.id}/original`);
  expect([original.text, original.headers.get('Content-Type'), stored().length]).toEqual([
    content,
    'application/octet-stream',
    1,
  ]);
  expect((await editor.get(`/tables/${await load('Other', 'N\n1')}/recordsets/${recordset.id}/original`)).status).toBe(
    404,
  );
});

test('an editor replaces the picture of a Latest table, and adds to an All table once', async () => {
  const [replaced, added] = [await load('Replacing', 'N\n1'), await load('Adding', 'N\n1', true)];
  for (const id of [replaced, added]) await (await upload(editor, 'N\n2', 'two.csv', id)).start();
  await work();
  expect([await records(replaced, 'N'), await records(added, 'N')]).toEqual([['2'], ['1', '2']]);
  const again = await upload(editor, 'N\n2', 'again.csv', added);
  expect(words((await again.choose({})).text)).toContain('already been added to Adding, from two.csv');
  await again.start({ force: 'on' });
  await work();
  expect(await records(added, 'N')).toEqual(['1', '2', '2']);
});

test('a refused upload stores nothing, and a refused choice queues nothing', async () => {
  const id = await load('Kept', 'N\n1');
  const before = stored();
  for (const [{ text }, message] of [
    [await upload(await screens.signIn('Viewer'), 'N\n2'), 'Your role'],
    [await upload(designer, 'N\n2', 'a.csv', id, { 'X-CSRF-Token': 'wrong' }), 'out of date'],
    [await designer.post('/import', { path: 'file.csv' }), 'Choose a file'],
  ] as const) {
    expect(words(text)).toContain(message);
  }
  const [own, others] = [await upload(designer, 'N\n2'), await upload(editor, 'N\n2')];
  for (const [{ text }, message] of [
    [await others.start({ name: 'New' }), 'Choose a table'],
    [await own.start({ name: 'kept' }), 'already a table Kept'],
    [await own.start({ name: ' ' }), 'name is needed'],
    [await own.start({ name: 'New', headerRow: 'x' }), 'Header row must be a whole number'],
    [await designer.get(others.address), 'no longer kept'],
  ] as const) {
    expect(words(text)).toContain(message);
  }
  await designer.post(`${own.address}/remove`);
  await editor.post(`${others.address}/remove`);
  expect([stored(), await rows("select id from millrace.activity where status = 'queued'")]).toEqual([before, []]);
});

test('a double click imports once, and two files cannot both make the same new table', async () => {
  const file = await upload(designer, 'N\n1', 'Twice.csv');
  const [first, second] = await Promise.all([file.start({ range: 'all' }), file.start({ range: 'all' })]);
  expect(second.id).toBe(first.id);
  expect(words((await (await upload(designer, 'N\n2', 'twice.csv')).start()).text)).toContain(
    'Another import is making',
  );
  await work();
  expect(await records(await idOf('Twice'), 'N')).toEqual(['1']);
});

test('an upload that is broken off, or too large, leaves no file', async () => {
  const before = stored();
  const broken = begin(1_000_000);
  await expect.poll(stored, { timeout: 20_000 }).toHaveLength(before.length + 1);
  broken.destroy();
  await expect.poll(stored, { timeout: 20_000 }).toEqual(before);

  const huge = begin(3 * 1024 ** 3);
  const status = await new Promise((resolve) => huge.on('response', ({ statusCode }) => resolve(statusCode)));
  huge.destroy();
  await rows(behindTheModel('update millrace.system set max_upload_megabytes = 1, revision = revision + 1'));
  const justOver = await upload(designer, 'x'.repeat(1024 ** 2 + 1));
  expect([status, words(justOver.text), stored()]).toEqual([422, expect.stringContaining('larger than 1 MB'), before]);
});

test('a failure shows its details and changes nothing, and then the good rows can be loaded', async () => {
  const table = await load('Strict', 'N\n1');
  const file = await upload(editor, 'N\n2\n<b>many', 'file.csv', table);
  const failed = await file.start();
  await work();
  expect(words((await editor.get(`/import/${failed.id}`)).text)).toMatch(/line 3.*<b>many/);
  expect(await records(table, 'N')).toEqual(['1']);
  const { id } = await file.start({ skipBadRows: 'on' });
  await work();
  const { text } = await editor.get(`/import/${id}`);
  expect(words(text)).toContain('Read 2 rows: 1 loaded and 1 rejected.');
  expect((await editor.get(link(text, 'Download 1 rejected row'))).text).toMatch(/Line 3: N:.*,"<b>many"/);
});

test('an editor sees and cancels their own imports, and no one else’s', async () => {
  const { id } = await (await upload(editor, 'N\n2', 'file.csv', await load('Shared', 'N\n1'))).start();
  const other = await screens.signIn('Editor');
  for (const path of [`/console/${id}`, `/import/${id}`])
    expect([(await editor.get(path)).status, (await other.get(path)).status]).toEqual([200, 403]);
  for (const path of [`/console/${id}/cancel`, `/import/${id}/answer`])
    expect((await other.post(path)).status).toBe(403);
  expect((await other.get('/import')).text).not.toMatch(/\/console\/|\/import\/uploads\/\d/);
  await editor.post(`/console/${id}/cancel`);
  expect(await rows('select status from millrace.activity where id = $1', id)).toEqual([{ status: 'cancelled' }]);
});

test('an answer in the console imports the same file again, once', async () => {
  const { id } = await (await upload(designer, AMBIGUOUS, 'Dates.csv')).start({ range: 'all' });
  await work();
  expect((await designer.get(`/console/${id}`)).text).toContain('name="reading" value="MM/dd/yyyy"');
  const answer = async (reading: string) => (await designer.post(`/import/${id}/answer`, { reading })).status;
  expect(await answer('yyyy')).toBe(422);
  expect((await Promise.all([answer('MM/dd/yyyy'), answer('MM/dd/yyyy')])).sort()).toEqual([303, 422]);
  await work();
  expect(await records(await idOf('Dates'), 'When')).toEqual(['2026-03-04']);
});

test('a question from the command line cannot be answered here, so its file is left alone', async () => {
  await expect(load('Typed', AMBIGUOUS)).rejects.toThrow('ambiguous');
  const [{ id }] = await rows('select max(id) as id from millrace.activity');
  expect((await designer.post(`/import/${id}/answer`, { reading: 'MM/dd/yyyy' })).status).toBe(422);
  expect(existsSync(join(screens.dataDir, 'file.csv'))).toBe(true);
});

test('a download for Excel is refused, with the reason, before any of it is sent', async () => {
  const { status, text } = await editor.get(
    `/tables/${await load('Long', `Essay\n${'x'.repeat(40_000)}`)}/download?format=xlsx`,
  );
  expect([status, words(text)]).toEqual([422, expect.stringContaining('Essay has a value longer')]);
});

test('a table made for typing into is Latest if a file brings its first records, unless that is to add', async () => {
  for (const [name, range, expected] of [
    ['Begun', 'latest', ['2']],
    ['Begun too', 'all', ['1', '2']],
  ] as const) {
    await screens.apply({ name, defaultDataRange: 'all', attributes: [{ name: 'N', type: 'integer' }] });
    const id = await idOf(name);
    const assume = `update millrace."table" set range_assumed = true, revision = nextval('millrace.revision') where id = $1`;
    await rows(behindTheModel(assume), id);
    const first = await upload(designer, 'N\n1', 'one.csv', id);
    expect(words((await first.choose({})).text)).toMatch(/Each later file.*its first 1 record/);
    await first.start({ range });
    await work();
    await load(name, 'N\n2');
    expect(await records(id, 'N')).toEqual(expected);
  }
});

test('a download past the Table Download Limit is refused', async () => {
  const [fits, over] = [await load('Fits', 'N\n1\n2'), await load('Over', 'N\n1\n2\n3')];
  const limit = (most: number) =>
    rows(
      behindTheModel("update millrace.system set table_download_limit = $1, revision = nextval('millrace.revision')"),
      most,
    );
  await limit(2);
  const [whole, { status, text }] = [await records(fits, 'N'), await editor.get(`/tables/${over}/download`)];
  await limit(1_000_000);
  expect([whole, status, words(text)]).toEqual([['1', '2'], 422, expect.stringContaining('Table Download Limit')]);
});

const statement = (...lines: string[]) =>
  ['Kontoauszug;;;', 'Zeitraum:;April;;', '', 'Buchung;Text;Betrag;Beleg', ...lines].join('\r\n');

test("in a browser, a bank's statement goes through the preview, and next month's needs no choices", async () => {
  const { page, centre } = await screens.browse('Designer', '/console');
  await drop(page, {
    'Giro.csv': statement('01.04.2026;Miete;-1.200,50;17', '03.04.2026;Bäckerei;-4,10;18', 'Summe;;-1.204,60;'),
    'Fees.csv': 'Fee\n1\n2',
  });
  const card = centre.locator('.import-file', { hasText: 'Giro.csv' });
  await card.getByText('Which is right?').waitFor();
  await page.reload();
  await card.getByText('Which is right?').waitFor();
  await expectAccessible(page);
  await card.getByRole('button', { name: /Day first/ }).click();
  await card.getByRole('cell', { name: '2026-04-03' }).waitFor();
  await card.getByLabel('Name of Betrag').fill('Amount');
  await card.getByLabel('Name of Betrag').press('Enter');
  await card.getByLabel('Type of Beleg').selectOption('string');
  await card.getByRole('cell', { name: '17', exact: true }).and(page.locator(':not(.number)')).waitFor();
  await centre.getByRole('button', { name: 'Import all' }).click();
  await expect.poll(() => centre.locator('[data-status="queued"]').count(), { timeout: 20_000 }).toBe(2);
  await work();
  await card.getByText('Loaded 2 records into Giro.').waitFor();
  await page.locator('#repository-tree').getByRole('link', { name: 'Fees' }).waitFor();
  await expectAccessible(page);
  const giro = await idOf('Giro');
  expect(await records(giro, 'Buchung', 'Amount')).toEqual(['2026-04-01', '-1200.50', '2026-04-03', '-4.10']);

  const changes = screens.app.get(ChangesService);
  await changes.change(screens.context, giro, { action: 'update', where: [['Beleg', '18']], set: [['Text', 'Brot']] });
  await drop(page, { 'May.csv': statement('03.04.2026;Bäckerei;-4,10;18', '02.05.2026;Lohn;2.000,00;019') });
  const next = centre.locator('.import-file', { hasText: 'May.csv' });
  await next.getByLabel('Into').selectOption({ label: 'Giro' });
  await next.getByText('1 manual change').waitFor();
  await next.getByLabel('Update by key').selectOption('Beleg');
  await next.getByText('1 updated, 1 added, 0 unchanged').waitFor();
  await next.getByRole('cell', { name: 'Brot' }).waitFor();
  await page.emulateMedia({ colorScheme: 'dark' });
  await next.getByRole('button', { name: 'Import', exact: true }).scrollIntoViewIfNeeded();
  await expectAccessible(page);
  await next.getByRole('button', { name: 'Import', exact: true }).click();
  await next.getByText('Queued').waitFor();
  await work();
  await next.getByText('overwrote manual changes to 1 record').waitFor();

  const download = page.waitForEvent('download');
  await page.goto(`${screens.baseUrl}/tables/${giro}/download?format=xlsx`).catch(() => undefined);
  const book = await new ExcelJS.Workbook().xlsx.load(readFileSync(await (await download).path()));
  expect(book.getWorksheet('Giro').getColumn(3).values.slice(1)).toEqual(['Amount', -1200.5, -4.1, 2000]);
});

test('a file that is stored while the Import screen is on its way is shown on it', async () => {
  const { page, centre } = await screens.browse('Designer', '/import');
  const uploaded = page.waitForResponse((response) => response.request().method() === 'POST');
  await page.route('**/import', async (route) => {
    if (route.request().method() === 'POST') return route.continue();
    const response = await route.fetch();
    await drop(page, { 'Overtaken.csv': 'N\n1' });
    await (await uploaded).finished();
    await route.fulfill({ response });
  });
  await follow(page, page.locator('#main-links').getByRole('link', { name: 'Import' }));
  await centre.locator('.import-file', { hasText: 'Overtaken.csv' }).getByLabel('Into').waitFor();
});

test('next month’s file is proposed for the table that took this month’s, and no other file is', async () => {
  for (const [file, name] of [
    ['Statement_40218837_2026-09.csv', 'Northbank'],
    ['Budget 2026.csv', 'Budget 2026'],
  ]) {
    await (await upload(designer, 'N\n1\n', file)).start({ name });
    await work();
  }
  async function proposed(file: string) {
    const { address } = await upload(designer, 'N\n2\n', file);
    const { text } = await designer.get(address);
    await designer.post(`${address}/remove`, {}, HTMX);
    return /<option value="\d+" selected>(.*?)</.exec(text)?.[1];
  }
  expect(await proposed('Statement_40218837_2026-10.csv')).toBe('Northbank');
  expect(await proposed('statement 40218837 Oct 26.csv')).toBe('Northbank');
  expect(await proposed('Statement_55550001_2026-10.csv')).toBeUndefined();
  expect(await proposed('Budget 2027.csv')).toBeUndefined();
});
