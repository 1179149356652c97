import { expect, test } from 'vitest';
import { expectAccessible } from '../support/browser.js';
import { cells, link, testScreens, words } from './screens.js';

const screens = await testScreens();
const { load, rows } = screens;
const viewer = await screens.signIn('Viewer');
const designer = await screens.signIn('Designer');

const statuses = async (id: number) =>
  (await rows('select status from millrace.recordset where table_id = $1 order by id', id)).map(({ status }) => status);

async function preview(id: number, last: number) {
  const { text } = await designer.get(`/tables/${id}/rollback?last=${last}`);
  return { shown: words(text), previewed: /name="previewed" value="(.*?)"/.exec(text)?.[1] ?? '' };
}

test('recordsets are listed newest first, in pages, and each opens its records', async () => {
  let id = 0;
  for (let n = 1; n <= 52; n++) id = await load('Days', `Day\n${n}`, true);
  const first = (await viewer.get(`/tables/${id}/recordsets`)).text;
  const second = (await viewer.get(link(first, 'Older'))).text;
  expect([cells(first).length, cells(second).length]).toEqual([50, 2]);
  const time = expect.stringMatching(/^\d{4}-/);
  expect(cells(first)[0]).toEqual(['Recordset 52', '52', 'Import file.csv', '1', 'Complete', time, time, 'cli']);
  expect(cells((await viewer.get(link(second, 'Recordset 2'))).text).map((row) => row[1])).toEqual(['2']);
  expect(first).not.toMatch(/\/console\/|Roll back/);
  expect(link((await designer.get(`/tables/${id}/recordsets`)).text, 'Run 52')).toBe('/console/52');
});

test('a rollback is previewed with its counts, and changes nothing until it is confirmed', async () => {
  await load('Sales', 'N\n1');
  await load('Sales', 'N\n1\n2');
  const id = await load('Sales', 'N\n1\n2\n3');
  const { shown, previewed } = await preview(id, 2);
  expect(shown).toContain('Records now 3 Records afterwards 1');
  expect((await (await screens.signIn('Editor')).post(`/tables/${id}/rollback`, { previewed })).status).toBe(403);
  expect((await designer.post(`/tables/${id}/rollback`)).status).toBe(422);
  expect(await statuses(id)).toEqual(['complete', 'complete', 'complete']);

  expect((await designer.post(`/tables/${id}/rollback`, { previewed })).location).toBe(`/tables/${id}/recordsets`);
  expect(await statuses(id)).toEqual(['complete', 'rolledBack', 'rolledBack']);
  expect(words((await viewer.get(`/tables/${id}?recordset=${previewed.split(' ')[0]}`)).text)).toContain('Rolled back');
  expect((await preview(id, 2)).shown).toContain('only 1 complete recordset');
});

test('a confirmation is refused if the table has changed since the preview', async () => {
  const id = await load('Moving', 'N\n1');
  const { previewed } = await preview(id, 1);
  await load('Moving', 'N\n2');
  expect(words((await designer.post(`/tables/${id}/rollback`, { previewed })).text)).toContain(
    'has changed since the preview',
  );
  expect(await statuses(id)).toEqual(['complete', 'complete']);
});

test('in a browser, a designer rolls back a bad file', async () => {
  await load('Fees', 'Fee\ngood');
  const { page, centre } = await screens.browse('Designer', `/tables/${await load('Fees', 'Fee\nbad')}/recordsets`);
  await expectAccessible(page);
  await centre.getByRole('button', { name: 'Roll back…' }).click();
  await centre.getByText('What goes').waitFor();
  await expectAccessible(page);
  await centre.getByRole('button', { name: 'Roll back 1 recordset' }).click();
  await page.getByText('Fees now shows 1 record.').waitFor();
  await centre.getByRole('link', { name: 'Show Data' }).click();
  await centre.getByRole('cell', { name: 'good' }).waitFor();
});

test('the preview warns of a table downstream that goes on counting what is rolled back', async () => {
  const id = await load('Takings', 'N\n1');
  const attributes = [{ name: 'N', type: 'integer', expression: 'in.N' }];
  await screens.apply({ name: 'Ledger', defaultDataRange: 'all', pipes: [{ from: 'Takings' }], attributes });
  await designer.post(`/tables/${await screens.idOf('Ledger')}/run`);
  await screens.work();
  expect((await preview(id, 1)).shown).toContain('Ledger adds up, and keeps what it has read from Takings');
});
