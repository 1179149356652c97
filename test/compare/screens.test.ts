import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ChangesService } from '../../src/changes/changes.service.js';
import { DemoService } from '../../src/demo/demo.service.js';
import { prune } from '../../src/engine/retention/prune.js';
import { ImportsService } from '../../src/import/imports.service.js';
import { ModelFileService } from '../../src/model-file/model-file.service.js';
import { ModelService } from '../../src/model/model.service.js';
import { SETTINGS } from '../../src/platform/settings.js';
import { RunsService } from '../../src/run/runs.service.js';
import { testApi } from '../api/client.js';
import { cells, HOSTILE, link, words } from '../portal/screens.js';
import { expectAccessible, launchBrowser } from '../support/browser.js';
import { signInOn } from '../support/portal.js';

const { portal, as } = await testApi();
const { app, pool, context } = portal;
const value = async (text: string, ...values: unknown[]) => Object.values((await pool.query(text, values)).rows[0])[0];
const idOf = (type: string, name: string) =>
  value(`select id from millrace."${type}" where name = $1`, name) as Promise<number>;

async function load(tableName: string, fileName: string, content: string) {
  const path = join(app.get(SETTINGS).dataDir, fileName);
  writeFileSync(path, content);
  await app.get(ImportsService).import(context, { path, fileName, tableName, append: false, options: {} });
}

await app.get(DemoService).install(context);
const may = (await value(
  `select to_char(date_trunc('second', clock_timestamp()) + '1 second', 'YYYY-MM-DD"T"HH24:MI:SS')`,
)) as string;
await pool.query('select pg_sleep_until($1)', [may]);
const demoFile = (name: string) =>
  readFileSync(new URL(`../../examples/reconciliation/${name}`, import.meta.url), 'utf8');
const JUNE = [
  'PAY-9001,2026-06-02,INV-2401,Kestrel Lane Bakery,GBP,100.00',
  `PAY-9002,2026-06-03,INV-9999,"${HOSTILE.replaceAll('"', '""')}",GBP,25.50`,
];
await load('Payments', 'june.csv', `${demoFile('payments.csv').trimEnd()}\n${JUNE.join('\n')}\n`);
await app.get(RunsService).run(context, { tableId: await idOf('table', 'Mismatches'), force: false });
const run = await value(`select max(id) from millrace.activity where kind = 'run'`);

test('two months of the demo are compared from the run, and the first is seen as it stood', async () => {
  const page = await (await launchBrowser()).newPage({ viewport: { width: 1280, height: 800 } });
  await page.goto(`${portal.baseUrl}/console/${run}`);
  await signInOn(page, await portal.addUser('Designer'));
  await page.getByRole('link', { name: /What changed in recordset \d+ of Reconciliation/ }).click();
  const records = page.locator('#differences tbody tr');
  await expect.poll(() => records.count()).toBe(2);
  expect(await records.first().innerText()).toContain(HOSTILE);
  expect((await page.locator('td.changed ins').allInnerTexts()).slice(0, 3)).toEqual(['1917.80', '2', 'Overpaid']);
  expect(await page.locator('#movements tr', { hasText: 'PaidGBP' }).innerText()).toContain('+125.50');
  expect(await page.locator('#causes').innerText()).toMatch(/Payments is an input of Reconciliation.*june\.csv/s);
  await expectAccessible(page);

  await page.locator('#show-changed').click();
  await expect.poll(() => records.count()).toBe(1);
  expect(page.url()).toContain('show=changed');
  await page.getByRole('button', { name: 'Download' }).click();
  const [download] = await Promise.all([page.waitForEvent('download'), page.getByLabel('Download CSV').click()]);
  expect(readFileSync(await download.path(), 'utf8')).toContain(
    'Changed,INV-2401,"Paid, Payments, Status, PaidGBP, OwedGBP"',
  );

  await page.getByLabel('From', { exact: true }).selectOption('moment');
  await page.getByLabel('From moment').fill(may.replace(/:00$/, ''));
  await page.getByRole('button', { name: 'Match by' }).click();
  await page.getByRole('group', { name: 'Match by' }).getByLabel('Invoice').uncheck();
  await page.getByRole('group', { name: 'Match by' }).getByLabel('Currency').check();
  await page.emulateMedia({ colorScheme: 'dark' });
  await page.getByRole('button', { name: 'Compare', exact: true }).click();
  await page.getByRole('alert').getByText('The key is not unique').waitFor();
  await expectAccessible(page);

  await page.goto(`${portal.baseUrl}/views/${await idOf('view', 'Exceptions')}`);
  await page.emulateMedia({ colorScheme: 'light' });
  const total = page.locator('#grid-total');
  const now = Number(await total.innerText());
  await page.getByRole('button', { name: 'As of…' }).click();
  await page.getByLabel('Show the table as it stood at').fill(may.replace(/:00$/, ''));
  await page.keyboard.press('Enter');
  await expect.poll(() => total.innerText()).toBe(String(now - 2));
  expect(await page.locator('#grid[data-editing], .tick, button:has-text("Write off")').count()).toBe(0);
  await expectAccessible(page);
  await page.getByRole('link', { name: 'Later' }).click();
  await expect.poll(() => total.innerText()).toBe(String(now));
  await page.getByRole('link', { name: 'Back to the present' }).click();
  await page.locator('#grid[data-editing]').waitFor();
});

test('a summary, its drill-down and a download keep the moment, and nothing acts on it', async () => {
  const designer = await portal.signIn('Designer');
  const [pivot, exceptions] = [await idOf('view', 'Ageing'), await idOf('view', 'Exceptions')];
  expect(words((await designer.get(`/views/${pivot}`)).text)).toContain(HOSTILE);
  const { text } = await designer.get(`/views/${pivot}?asOf=${may}`);
  expect(words(text)).not.toContain(HOSTILE);
  expect(text).toMatch(/asOf(=|&#x3D;)[^"]*records(=|&#x3D;)true/);
  expect((await designer.get(link(text, 'Download CSV'))).text).not.toContain('script');
  const screen = `/views/${exceptions}?asOf=${may}`;
  const acted = await designer.post(`/actions/${await idOf('action', 'Assign')}/form`, { screen, all: 'true' });
  expect(words(acted.text)).toContain('cannot act on a past moment');
  expect(words((await designer.get(`/views/${pivot}?asOf=soon`)).text)).toContain('Write a moment as');

  const list = await designer.get(`/tables/${await idOf('table', 'Payments')}/recordsets`);
  const compared = await designer.get(link(list.text, 'What changed'));
  expect(cells(compared.text).map(([name, , , movement]) => `${name} ${movement}`)).toEqual([
    'Records +2',
    'Amount +125.50',
  ]);
});

test('a Form as of a moment cannot be edited, and says that its record was overwritten', async () => {
  const views = [{ name: 'Entry', displayType: 'form', attributes: ['Code', 'Rate'] }];
  const attributes = [
    { name: 'Code', type: 'string' },
    { name: 'Rate', type: 'integer' },
  ];
  const tables = [{ name: 'Plain', auditManualChanges: false, retention: { keepRecordsets: 1 }, attributes, views }];
  await app.get(ModelFileService).apply(context, JSON.stringify({ millrace: 1, tables }), 'model.json');
  await load('Plain', 'plain.csv', 'Code,Rate\nA,1\n');
  const asOf = encodeURIComponent((await value('select clock_timestamp()::text')) as string);
  const [id, view, designer] = [
    await idOf('table', 'Plain'),
    await idOf('view', 'Entry'),
    await portal.signIn('Designer'),
  ];
  await app.get(ChangesService).change(context, id, { action: 'update', where: [['Code', 'A']], set: [['Rate', '2']] });
  await load('Plain', 'plain.csv', 'Code,Rate\nB,3\n');
  const { text } = await designer.get(`/views/${view}?asOf=${asOf}`);
  expect(words(text)).toMatch(/1 record of Plain was overwritten or deleted in place.* A Overwritten Rate 2/);
  expect(text).not.toMatch(/id="view-form"|New record/);
  expect(cells((await designer.get(`/tables/${id}?asOf=${asOf}`)).text)[0][0]).toBe('Overwritten 1');

  const model = await app.get(ModelService).current(context);
  await prune(context, model, model.tables.get(id)!);
  expect(words((await designer.get(`/views/${view}?asOf=${asOf}`)).text)).toContain('That moment is no longer kept');
});

test('the API gives the report, pages of records, a download and a past moment', async () => {
  const api = await as('Viewer');
  const base = '/tables/Reconciliation/compare';
  const report = await api.ok(`GET ${base}`);
  expect(report).toMatchObject({ key: ['Invoice'], added: 1, removed: 0, changed: 1, warnings: [] });
  expect(report.totals.find(({ attribute }) => attribute === 'OwedGBP').movement).toBe('-125.50');
  expect(report.causes.map(({ table }) => table)).toEqual(['Reconciliation', 'Payments']);
  const first = await api.ok(`GET ${base}/records?limit=1`);
  expect(first).toMatchObject({ total: 2, records: [{ kind: 'added', before: null, after: { Paid: '25.50' } }] });
  const second = await api.ok(`GET ${base}/records?limit=1&page=${first.next}`);
  expect(second).toMatchObject({ next: null, records: [{ kind: 'changed', before: { Status: 'Matched' } }] });
  expect(await api.refusal(`GET ${base}/records?page=1.999`)).toContain('409 conflict page');
  expect(await api.refusal(`GET ${base}?key=Currency`)).toContain('422 refused key: The key is not unique');
  expect(Object.keys(await api.ok(`GET ${base}/download?format=json&from=${may}`))).toEqual([
    'added',
    'removed',
    'changed',
  ]);
  expect(await api.ok(`GET ${base}/download?format=xlsx`)).toMatch(/^PK/);
  expect(await api.ok(`GET /tables/Payments/totals?asOf=${may}`)).toMatchObject({ count: 174, warnings: [] });
  expect((await api.ok('GET /tables/Payments/totals')).count).toBe(176);
});
