import { expect, test } from 'vitest';
import { expectAccessible } from '../support/browser.js';
import { cells, link, testScreens, words } from './screens.js';

const screens = await testScreens();
const { load, rows, apply, idOf } = screens;
const viewer = await screens.signIn('Viewer');
const designer = await screens.signIn('Designer');

const statuses = async (id: number) =>
  (await rows('select status from millrace.recordset where table_id = $1 order by id', id)).map(({ status }) => status);

async function preview(address: string) {
  const { text } = await designer.get(address);
  const previewed = /name="previewed" value="(.*?)"/.exec(text)?.[1] ?? '';
  return { shown: words(text), previewed, confirm: () => designer.post(address, { previewed }) };
}

async function runReader(name: string, from: string) {
  await apply({ name, pipes: [{ from }], attributes: [{ name: 'N', type: 'integer', expression: 'in.N' }] });
  const id = await idOf(name);
  await designer.post(`/tables/${id}/run`);
  await screens.work();
  return id;
}

test('recordsets are listed newest first, in pages, and each opens its records', async () => {
  let id = 0;
  for (let n = 1; n <= 52; n++) id = await load('Days', `Day\n${n}`, true);
  const first = (await viewer.get(`/tables/${id}/recordsets`)).text;
  const second = (await viewer.get(link(first, 'Older'))).text;
  expect([cells(first).length, cells(second).length]).toEqual([50, 2]);
  const time = expect.stringMatching(/^\d{4}-/);
  expect(cells(first)[0]).toEqual(['52', '52', 'Import file.csv', '1', 'Complete', time, time, 'cli', '']);
  expect(link(second, '1 record of recordset 2')).toBe(`/tables/${id}?recordset=2`);
  expect(first).not.toMatch(/\/console\/|Roll back/);
  expect(link((await designer.get(`/tables/${id}/recordsets`)).text, 'Run 52')).toBe('/console/52');
});

test('a rollback is previewed with its counts, and changes nothing until it is confirmed', async () => {
  await load('Sales', 'N\n1');
  await load('Sales', 'N\n1\n2');
  const id = await load('Sales', 'N\n1\n2\n3');
  const address = `/tables/${id}/rollback?last=2`;
  const { shown, previewed, confirm } = await preview(address);
  expect(shown).toMatch(/Sales 3 1 Recordset \d+ is the latest again. What goes 2 recordsets, 5 records/);
  expect((await (await screens.signIn('Editor')).post(address, { previewed })).status).toBe(403);
  expect((await designer.post(address)).status).toBe(422);
  expect(await statuses(id)).toEqual(['complete', 'complete', 'complete']);
  expect((await confirm()).location).toBe(`/tables/${id}/recordsets`);
  expect(await statuses(id)).toEqual(['complete', 'rolledBack', 'rolledBack']);
  expect(await preview(address)).toMatchObject({ shown: expect.stringContaining('only 1 complete'), previewed: '' });
});

test('a confirmation is refused if the table has changed since the preview', async () => {
  const id = await load('Moving', 'N\n1');
  const { confirm } = await preview(`/tables/${id}/rollback`);
  await load('Moving', 'N\n2');
  expect(words((await confirm()).text)).toContain('has changed since the preview');
  expect(await statuses(id)).toEqual(['complete', 'complete']);
});

test("a run's recordset says what it read and why it is out of date, and the run is rolled back whole", async () => {
  const id = await load('Takings', 'N\n1');
  const ledger = await runReader('Ledger', 'Takings');
  const { shown, confirm } = await preview(`/tables/${id}/rollback?all`);
  expect(shown).toContain('stays out of date 1 recordset');
  await confirm();
  const [source] = await rows('select id from millrace.recordset where table_id = $1', id);
  const [built] = await rows('select id, activity_id from millrace.recordset where table_id = $1', ledger);
  const { text } = await viewer.get(`/tables/${ledger}/recordsets/${built.id}`);
  expect(words(text)).toContain('Out of date. It was built from records of Takings');
  expect(link(text, `Recordset ${source.id}`)).toBe(`/tables/${id}/recordsets/${source.id}`);
  expect((await viewer.get(`/tables/${id}/recordsets/${built.id}`)).status).toBe(404);
  await (await preview(`/runs/${built.activity_id}/rollback`)).confirm();
  expect(await statuses(ledger)).toEqual(['rolledBack']);
});

test('in a browser, a designer rolls back a bad file, restores it, copies one and applies retention', async () => {
  const attributes = [{ name: 'N', type: 'integer' }];
  await apply({ name: 'Fees', retention: { keepRecordsets: 1 }, attributes }, { name: 'Archive', attributes });
  await load('Fees', 'N\n1');
  const id = await load('Fees', 'N\n8\n9');
  await runReader('Dues', 'Fees');
  const { page, centre } = await screens.browse('Designer', `/tables/${id}/recordsets`);
  const open = (name: string | RegExp) => centre.getByRole('link', { name }).first().click();
  async function confirm(name: string, toast: string) {
    await centre.getByRole('button', { name }).waitFor();
    await expectAccessible(page);
    await centre.getByRole('button', { name }).click();
    await page.getByText(toast).waitFor();
    await centre.getByRole('heading', { name: 'Recordsets of' }).waitFor();
  }
  await expectAccessible(page);
  await open('Roll back…');
  await centre.getByLabel('Also roll back what was built from it').check();
  await confirm('Roll back 2 recordsets', 'Fees now shows 1 record');
  await open('Restore…');
  await confirm('Restore 2 recordsets', 'Fees now shows 2 records');
  await open('Retention…');
  await confirm('Delete 1 record', 'Deleted 1 record');
  await open(/^Copy or move recordset/);
  await centre.getByLabel('To table').selectOption('Archive');
  await confirm('Copy 2 records', 'Copied 2 records');
  await open(/^Recordset \d+/);
  await centre.getByText('Copied from recordset').first().waitFor();
  await centre.getByRole('link', { name: 'Show its records' }).waitFor();
  await expectAccessible(page);
});
