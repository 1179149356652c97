import { afterEach, expect, test } from 'vitest';
import { ModelFileService } from '../../src/model-file/model-file.service.js';
import { cells, HOSTILE, testScreens, words } from '../portal/screens.js';
import { expectAccessible } from '../support/browser.js';
import { HTMX } from '../support/portal.js';
import { tabsOn } from '../support/tabs.js';
import { ASSIGN, ITEMS, modelWith, WRITE_OFF } from './model.js';

const portal = await testScreens();
const modelFile = portal.app.get(ModelFileService);
const REFRESH = {
  name: 'Refresh',
  actsOn: 'nothing',
  runTable: 'Totals',
  resultMessage: 'Done, with ${_warnings} warnings.',
};
const CLEAR = {
  name: 'Clear',
  actsOn: 'nothing',
  inputForm: [{ name: 'Ref' }],
  steps: [
    {
      do: 'deleteMatching',
      table: 'Journal',
      filter: { all: [{ attribute: 'Ref', is: 'startsWith', expression: '_prompt.Ref' }] },
    },
  ],
};
await modelFile.apply(portal.context, modelWith([ASSIGN, WRITE_OFF, REFRESH, CLEAR]), 'model.json');
const itemsId = await portal.load('Items', ITEMS);
const idIn = async (type: string, name: string) =>
  (await portal.rows(`select id from millrace.${type} where name = $1`, name))[0].id;
const [northern, one, assignId] = [
  await idIn('view', 'Northern'),
  await idIn('view', 'One'),
  await idIn('action', 'Assign'),
];

const { page, centre } = await portal.browse('Designer', `/views/${northern}`);
const designer = await portal.signIn('Designer');
const dialog = page.locator('dialog.action-dialog');
const faults: string[] = [];
page.on('pageerror', (error) => faults.push(error.message));
afterEach(() => expect(faults.splice(0)).toEqual([]));
const poll = <Value>(read: () => Promise<Value>) => expect.poll(read, { timeout: 20_000 });
const button = (name: string) => centre.locator('.toolbar').getByRole('button', { name });
const said = () => dialog.locator('.notice').allInnerTexts();
const tick = (row: number) => centre.locator('[data-seen] .tick').nth(row).check();

test('selected records are assigned through the form, once, and text stays text', async () => {
  expect(await button('Assign').isDisabled()).toBe(true);
  await tick(0);
  await tick(1);
  await button('Assign').click();
  expect(await dialog.getByLabel('Owner').inputValue()).toBe('Test Designer');
  expect(await dialog.innerText()).toContain('It acts on 2 records of Items.');
  await dialog.getByLabel('Owner').fill(HOSTILE);
  await dialog.getByLabel('Urgent').check();
  await dialog.getByLabel('Due').fill('soon');
  await page.keyboard.press('Enter');
  await poll(() => dialog.locator('.field-error').allInnerTexts()).toEqual([expect.stringContaining('Due: "soon"')]);
  await expectAccessible(page);
  await dialog.getByLabel('Due').fill('2026-03-31');
  await dialog.getByRole('button', { name: 'Assign' }).dblclick();
  await poll(said).toEqual([`Assign: A,B to ${HOSTILE} at 1.5.`]);
  await poll(() => centre.locator('.data-grid').innerText()).toContain(`${HOSTILE}!`);
  await expectAccessible(page);
  await page.keyboard.press('Enter');
  await dialog.waitFor({ state: 'detached' });
  expect(await portal.rows('select from millrace.action_run')).toHaveLength(1);
});

test('a refusal keeps the chosen file, and a form acts on its record', async () => {
  await page.goto(`${portal.baseUrl}/views/${one}?page=last`);
  await button('Write off').click();
  await dialog.getByLabel('Files').setInputFiles({ name: 'é.txt', mimeType: 'text/plain', buffer: Buffer.from('x') });
  await dialog.getByRole('button', { name: 'Write off' }).click();
  await poll(said).toEqual([expect.stringContaining('Nothing was saved in Journal.')]);
  expect(await dialog.getByLabel('Files').inputValue()).toContain('é.txt');
  await page.goto(`${portal.baseUrl}/views/${one}`);
  await button('Write off').click();
  await dialog.getByLabel('Files').setInputFiles({ name: 'é.txt', mimeType: 'text/plain', buffer: Buffer.from('x') });
  await dialog.getByRole('button', { name: 'Write off' }).click();
  await poll(said).toEqual(['Wrote off 10.50 (was 10.50): 1, 1, 1, é.txt']);
  await dialog.getByRole('button', { name: 'Close' }).click();
});

test('an action waits for what is typed to be saved, and for its deletions to be agreed', async () => {
  await page.goto(`${portal.baseUrl}/views/${one}`);
  await centre.getByLabel('Region').fill('East');
  await button('Assign').click();
  await page.getByText('Save or discard your changes first.').waitFor();
  page.once('dialog', (asking) => asking.accept());
  await page.emulateMedia({ colorScheme: 'dark' });
  await page.reload();
  await button('Clear').click();
  await dialog.getByLabel('Ref').fill('A');
  await dialog.getByRole('button', { name: 'Clear' }).dblclick();
  await poll(said).toEqual([expect.stringContaining('It deletes 1 record of Journal.')]);
  await expectAccessible(page);
  await dialog.getByLabel('Yes, delete them').check();
  await dialog.getByRole('button', { name: 'Clear' }).click();
  await poll(said).toEqual(['Deleted 1 record in Journal.']);
  await dialog.getByRole('button', { name: 'Close' }).click();
});

test('the dialog follows a run to its Result Message', async () => {
  await button('Refresh').click();
  await dialog.getByRole('button', { name: 'Refresh' }).click();
  await dialog.getByRole('progressbar').waitFor();
  await portal.work();
  await poll(said).toEqual(['Done, with 4 warnings.']);
  await page.keyboard.press('Escape');
});

test('a Viewer has no buttons, and nobody can run an action from the bare table', async () => {
  expect((await (await portal.signIn('Viewer')).get(`/views/${northern}`)).text).not.toContain('/actions/');
  const editor = await portal.signIn('Editor');
  const { status } = await editor.post(
    `/actions/${assignId}/run`,
    { screen: `/tables/${itemsId}`, all: 'true', key: 'a' },
    HTMX,
  );
  expect(status).toBe(404);
});

test('an action is made on its tab', async () => {
  const { tab, set, press, settled, field } = tabsOn(page);
  const write = async (label: string, text: string) => {
    await settled();
    await tab.getByRole('textbox', { name: label, exact: true }).last().click();
    await page.keyboard.insertText(text);
  };
  await page.goto(`${portal.baseUrl}/tabs/action/new?table=${itemsId}`);
  await set({ Name: 'Copy over' });
  await press('Add field');
  await poll(() => field('Field name').evaluate((element) => element.matches(':focus'))).toBe(true);
  await set({ 'Field name': 'Rate', 'Field type': 'Decimal' });
  await press('Add step');
  await set({ 'What step 1 does': 'Insert a record for each chosen one' });
  await set({ 'Table of step 1': 'Journal' });
  await set({ 'Attribute to set': 'Amount' });
  await write('Its expression', 'in.Amount * _prompt.Rat');
  await tab.getByRole('button', { name: 'Use Rate' }).click();
  await press('Add condition');
  await set({ 'Filter attribute': 'Region', Value: 'North' });
  await write('Result Message', 'Copied ${');
  await page.keyboard.type('_insert');
  await tab.getByRole('option', { name: /_inserted/ }).click();
  await page.keyboard.type('}');
  await press('Apply');
  await poll(() =>
    portal.rows("select steps, result_message from millrace.action where name = 'Copy over'"),
  ).toMatchObject([
    {
      steps: [
        {
          kind: 'insertEach',
          set: [{ expression: 'in.Amount * _prompt.Rate' }],
          filter: { terms: [{ values: ['North'] }] },
        },
      ],
      result_message: 'Copied ${_inserted}',
    },
  ]);
  await settled();
  await expectAccessible(page);
});

test('the editor checks and previews the fields of any type', async () => {
  const ask = async (question: string, control: string, text: string, more = {}) => {
    const row = { 'steps.0.do': 'update', 'steps.0.set.attribute': 'Amount', 'steps.0.set.expression': '1' };
    const fields = { name: 'Assign', ...row, _control: control, [control]: text, ...more };
    return JSON.parse((await designer.post(`/tabs/action/${assignId}/expression/${question}`, fields, HTMX)).text);
  };
  const [set, template] = ['steps.0.set.expression', { _template: 'text' }];
  expect((await ask('check', set, '"x"')).mistakes).toMatchObject([
    { message: expect.stringContaining('cannot hold') },
  ]);
  expect((await ask('check', set, 'Amount', { 'steps.0.set.attribute': '' })).mistakes[0].fixes[0].label).toBe(
    'Use in.Amount',
  );
  expect((await ask('check', 'resultMessage', 'a ${_grid.Amont} ${', template)).mistakes).toMatchObject([
    { from: 10, to: 15, fixes: [{ changes: [{ from: 10, to: 15, insert: 'Amount' }] }] },
    { from: 17, to: 19 },
  ]);
  expect(cells((await ask('preview', set, 'in.Amount + countElements(_grid)')).html)[2]).toEqual(['300', '304']);
  expect(cells((await ask('preview', 'resultMessage', 'Max ${max(_grid.Amount)}', template)).html)).toEqual([
    ['Max 300'],
  ]);
  expect(words((await ask('preview', 'resultMessage', '${_updated}', template)).html)).toContain(
    '_updated has a value only when',
  );
});

test.each([
  ['database-collector', 'statement', "select '{x}' where a = {_usr.name}", 'sql', '_usr'],
  ['task-plan', 'notifications.subject', '${_errors} ${_url}', 'text', '_url'],
  ['task-plan', 'notifications.when', '_errors > 0 && _grid.x', '', '_grid'],
])('the editor marks a mistake in a new %s, in %s', async (type, control, text, _template, marked) => {
  const fields = { _control: control, [control]: text, _template };
  const answer = await designer.post(`/tabs/${type}/new/expression/check`, fields, HTMX);
  expect(JSON.parse(answer.text).mistakes.map(({ from, to }) => text.slice(from, to))).toEqual([marked]);
});
