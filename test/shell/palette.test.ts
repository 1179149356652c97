import { expect, test } from 'vitest';
import { ModelFileService } from '../../src/model-file/model-file.service.js';
import { FILE_TYPES } from '../../src/model/registry.js';
import { HOSTILE, testScreens, words } from '../portal/screens.js';
import { HTMX, type PortalClient } from '../support/portal.js';
import { tabsOn } from '../support/tabs.js';
import { choose, expectAccessibleInBothThemes } from './support.js';

const screens = await testScreens();
const sales = await screens.load('Sales', 'Net,Café\n1,a');
await screens.app.get(ModelFileService).apply(
  screens.context,
  JSON.stringify({
    millrace: 1,
    sequences: [{ name: 'Tickets' }],
    fileTables: [{ name: 'Scans' }],
    tables: [
      { name: 'Net sales', pipes: [{ name: 'sold', from: 'Sales' }], attributes: [{ name: 'Net', expression: '"n"' }] },
      { name: HOSTILE, attributes: Array.from({ length: 40 }, (_, n) => ({ name: `Wide ${n}` })) },
    ],
  }),
  'model.yaml',
);
const viewer = await screens.signIn('Viewer');
const editor = await screens.signIn('Editor');
const designer = await screens.signIn('Designer');
const administrator = await screens.signIn('Administrator');

const answer = async (client: PortalClient, text: string, table: number | string = '') =>
  (await client.get(`/palette?q=${encodeURIComponent(text)}&table=${table}`, HTMX)).text;
const found = async (...asked: Parameters<typeof answer>) =>
  ((await answer(...asked)).match(/<a .*?<\/a>/gs) ?? []).map(words);

test('every type of object is found, the closest first, whatever the case or accents', async () => {
  expect(await found(designer, 'NET')).toEqual(['Net Net sales Attribute', 'Net Sales Attribute', 'Net sales Table']);
  expect(await found(designer, 'sales')).toEqual(['Sales Table', 'Net sales Table']);
  expect(await found(designer, 'sales cafe')).toEqual(['Café Sales Attribute']);
  expect(await found(designer, 'sold')).toEqual(['sold Net sales Pipe']);
  expect(await found(designer, 'tick')).toEqual(['Tickets Sequence']);
  expect(await found(designer, 'scans')).toEqual(['Scans File Table']);
  expect(await found(designer, 'run net')).toEqual(['Run Analysis Net sales Command']);
  for (const { declaration } of FILE_TYPES)
    expect(await answer(administrator, 'new')).toContain(`/tabs/${declaration.name}/new`);
});

test('a long list is cut with a count, and names stay text', async () => {
  expect(await found(designer, 'wide')).toHaveLength(30);
  expect(await answer(designer, 'wide')).toContain('10 more');
  expect(await found(viewer, 'alert')).toEqual([`${HOSTILE} Table`]);
  expect((await answer(viewer, 'alert')) + (await answer(viewer, '<script>z', 'x'))).not.toContain('<script>');
});

test('a role is offered only what it may use', async () => {
  expect(await found(viewer, 'net')).toEqual(['Net sales Table']);
  expect(await found(viewer, 'import', sales)).toEqual([]);
  expect(await found(editor, 'import', sales)).toEqual(['Import Sales Command', 'Import files Command']);
  expect(await found(editor, 'run net')).toEqual([]);
  expect(await found(designer, 'configuration')).toEqual([]);
  expect(await found(administrator, 'settings')).toEqual(['System Configuration Command']);
  for (const client of [viewer, editor, designer, administrator]) {
    for (const table of ['Sales', 'Net sales', 'Scans']) {
      for (const [, address] of (await answer(client, '', await screens.idOf(table))).matchAll(/href="(.*?)"/g)) {
        expect((await client.get(address!.replace('&#x3D;', '='), HTMX)).status, address).toBe(200);
      }
    }
  }
});

test('Ctrl-K opens data and tabs, runs the table on the screen and signs out, from the keyboard', async () => {
  const { page, centre } = await screens.browse('Designer', '/');
  const { heading, field } = tabsOn(page);
  await page.waitForLoadState();
  await page.getByRole('searchbox').focus();
  await page.keyboard.press('Control+k');
  await page.getByRole('option', { name: 'New table', selected: true }).waitFor();
  await expectAccessibleInBothThemes(page);
  await page.keyboard.press('ArrowUp');
  await page.getByRole('option', { name: 'Sign out', selected: true }).waitFor();
  await page.keyboard.type('zzz');
  await page.getByText('Nothing matches “zzz”').waitFor();
  await expectAccessibleInBothThemes(page);
  await page.keyboard.press('Escape');
  expect(await page.evaluate(() => document.activeElement?.id)).toBe('repository-search');

  await choose(page, 'sales cafe');
  await heading('Café');
  await field('Description').fill('Not saved');
  await choose(page, 'net sales');
  await centre.getByRole('heading', { name: 'Net sales' }).waitFor();
  expect(await field('Description').inputValue()).toBe('Not saved');
  await choose(page, 'run');
  await page.waitForURL(/\/console\/\d+/);
  expect(await screens.rows("select title from millrace.activity where kind = 'run'")).toEqual([
    { title: 'Net sales' },
  ]);

  page.on('dialog', (dialog) => void dialog.accept());
  await choose(page, 'sign out');
  await page.getByRole('heading', { name: 'Sign in' }).waitFor();
});
