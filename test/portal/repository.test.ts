import { expect, test } from 'vitest';
import { behindTheModel } from '../support/behind-the-model.js';
import { expectAccessible } from '../support/browser.js';
import { HTMX } from '../support/portal.js';
import { cells, HOSTILE, testScreens, words } from './screens.js';

const screens = await testScreens();
const { load, apply, idOf, rows } = screens;
const viewer = await screens.signIn('Viewer');
const designer = await screens.signIn('Designer');
const tree = async (search = '') => (await viewer.get(`/repository?q=${encodeURIComponent(search)}`, HTMX)).text;
const reader = (name: string, from: string) => ({
  name,
  pipes: [{ name: 'in', from }],
  attributes: [{ name: 'N', type: 'integer', expression: 'in.N' }],
});

test('a first visit offers a designer a file or a new table', async () => {
  expect(words((await viewer.get('/', HTMX)).text)).toContain('No tables yet');
  const { page, centre } = await screens.browse('Designer', '/');
  await centre.getByRole('link', { name: 'New table' }).waitFor();
  await expectAccessible(page);
  await centre
    .getByLabel('choose files')
    .setInputFiles({ name: 'Sales 2026.csv', mimeType: 'text/csv', buffer: Buffer.from('N\n1') });
  expect(await centre.getByLabel('Table name').inputValue()).toBe('Sales 2026');
});

test('the start page lists each table with its type and the records that it shows', async () => {
  for (const text of ['N\n1', 'N\n2\n3']) {
    await load('Month 10', text);
    await load('Month 9', text, true);
  }
  await apply(reader(HOSTILE, 'Month 9'));
  const { text } = await viewer.get('/', HTMX);
  const time = expect.stringMatching(/^\d{4}-/);
  expect(cells(text)[1]).toEqual(['Month 9', '3', time]);
  expect(cells((await designer.get('/', HTMX)).text)).toEqual([
    [HOSTILE, 'Calculate', '', 'Not run yet'],
    ['Month 9', 'Input', '3', time],
    ['Month 10', 'Input', '2', time],
  ]);
  expect(text).not.toMatch(/<script>|type="file"/);
});

test('the tree is searched by words in any case, and offers Properties to designers', async () => {
  expect(words(await tree())).toBe(`Tables 3 ${HOSTILE} Month 9 Month 10`);
  expect(words(await tree('10 MON'))).toBe('Tables 1 Month 10');
  expect(await tree('<i>%')).toContain('Nothing matches “&lt;i&gt;%”');
  expect(await tree()).not.toMatch(/<script>|data-open-tab/);
  expect((await designer.get('/repository')).text).toContain(`data-open-tab="/tabs/table/${await idOf('Month 9')}"`);
});

test('error marks follow changes to other tables', async () => {
  await apply(reader('Step A', 'Month 9'), reader('Step B', 'Step A'), reader('Step C', 'Step B'));
  const marks = async () => (await designer.get('/repository?q=Step')).text.match(/has errors/g)?.length ?? 0;
  const first = await idOf('Step A');
  async function feedFirstFrom(name: string) {
    await rows('update millrace.pipe set source_id = $1 where table_id = $2', await idOf(name), first);
    await rows(behindTheModel('update millrace."table" set revision = revision + 1000 where id = $1'), first);
  }
  expect(await marks()).toBe(0);
  await feedFirstFrom('Step C');
  expect(await marks()).toBe(3);
  expect(await tree('Step')).not.toContain('has errors');
  await feedFirstFrom('Month 9');
  expect(await marks()).toBe(0);
});

test('Enter opens the first match of what was typed, however quickly', async () => {
  const { page, centre } = await screens.browse('Viewer', '/');
  await page.locator('#repository').getByRole('link', { name: 'Step A' }).waitFor();
  await page.getByRole('searchbox').focus();
  await page.keyboard.type('month 10\n');
  await centre.getByRole('heading', { name: 'Month 10' }).waitFor();
  expect(new URL(page.url()).pathname).toBe(`/tables/${await idOf('Month 10')}`);
});
