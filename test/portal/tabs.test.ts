import { expect, test } from 'vitest';
import { expectAccessible, launchBrowser } from '../support/browser.js';
import { EVENTUALLY, testEngine } from '../support/engine.js';
import { signInOn, testPortal } from '../support/portal.js';
import { tabsOn } from '../support/tabs.js';

const portal = await testPortal();
const engine = await testEngine(portal);
const browser = await launchBrowser();
const designer = await portal.addUser('Designer');
await engine.worker();

async function open(id: number) {
  const page = await browser.newPage({ viewport: { width: 1280, height: 800 } });
  await page.goto(`${portal.baseUrl}/tabs/object/${id}`);
  await signInOn(page, designer);
  const tabs = tabsOn(page);
  await tabs.settled();
  const apply = async () => {
    await tabs.press('Apply');
    await tabs.settled();
  };
  return { page, apply, ...tabs };
}

const attribute = async (table: string, name: string) =>
  (await engine.table(table)).attributes.find((each) => each.name === name)!;

const AUDIT = ['UpdateAction', 'UpdatedByName', 'UpdatedByID', 'UpdatedTime'];

const double = (name: string, from: string) => ({
  name,
  pipes: [{ name: 'in', from }],
  attributes: [{ name: 'Twice', type: 'integer', expression: 'in.Qty * 2 // spare' }],
});

test("the table's sections stand in the documented order, and its name stays text", async () => {
  await engine.load('<b>Stock</b> "A"', 'Sku,Qty\na,1\n');
  const { page, tab, heading } = await open((await engine.table('<b>Stock</b> "A"')).id);
  await heading('<b>Stock</b> "A"');
  const titles = (await tab.locator('.tab-section > summary').allTextContents()).map((title) => title.trim());
  expect(titles).toEqual([
    'Parent Details',
    'Basic Settings',
    'Attributes',
    'Views',
    'Sort Orders',
    'Errors',
    'ERDs',
    'Relations',
    'Filters',
    'Actions',
    'Inputs',
    'Analysis Options',
    'Data Retention Settings',
    'Analysis Models',
    'Advanced',
    'Used By',
    'Access Permissions',
    'Audit Summary',
  ]);
  await expectAccessible(page);
  await page.emulateMedia({ colorScheme: 'dark' });
  await expectAccessible(page);
});

test('a field shows only for its type, and a bad value is refused beside it with what was typed', async () => {
  await engine.apply({ name: 'Typed', attributes: [{ name: 'N' }] });
  const { tab, set, field, apply } = await open((await attribute('Typed', 'N')).id);
  await set({ Length: '5', Type: 'Decimal', 'Decimal Places': 'two' });
  expect(await field('Length').count()).toBe(0);
  await apply();
  expect(await tab.locator('[data-property="decimalPlaces"] .field-error').textContent()).toMatch(/whole number/);
  expect(await field('Decimal Places').inputValue()).toBe('two');
  await set({ 'Decimal Places': '2' });
  await apply();
  expect(await attribute('Typed', 'N')).toMatchObject({ type: 'decimal', decimalPlaces: 2, length: null });
});

test('a rename rewrites what uses it, and the audit says who changed what', async () => {
  await engine.load('Goods', 'Sku,Qty\na,3\n');
  await engine.apply(double('Doubled', 'Goods'));
  const { tab, set, apply } = await open((await attribute('Goods', 'Qty')).id);
  await set({ Name: 'sku' });
  await apply();
  await tab.getByText('Another attribute is already named "sku".').waitFor();
  await set({ Name: 'On hand' });
  await apply();
  expect((await attribute('Doubled', 'Twice')).expression).toBe('in."On hand" * 2 // spare');
  await tab.getByText('Audit Summary').click();
  expect(await tab.locator('.audit li').first().innerText()).toMatch(/Test Designer.*Name\s+Qty → On hand/s);
});

test('a change that would lose values is not saved unconfirmed, and one that would not is published in the background', async () => {
  await engine.load('Mixed', 'Sku,Qty\na,3\nb,lots\n');
  const { tab, set, apply } = await open((await attribute('Mixed', 'Qty')).id);
  await set({ Type: 'Integer' });
  await apply();
  expect(await tab.getByRole('alert').textContent()).toMatch(/1 stored value, such as "lots"/);
  await set({ Type: 'String', Length: '4' });
  await apply();
  await tab.getByText('Published').waitFor();
  expect(await engine.values('Mixed', 'Qty')).toEqual(['3', 'lots']);
});

test('a failed publish shows on the tab, and correcting it publishes again', async () => {
  await engine.load('Twins', 'Sku,Qty\na,1\na,2\n');
  const { tab, set, apply } = await open((await attribute('Twins', 'Sku')).id);
  await set({ 'Primary Key': true });
  await apply();
  await tab.getByText('Failed', { exact: true }).waitFor();
  await tab.locator('[data-property="primaryKey"]').getByText('2 records would have "a"').waitFor();
  await set({ 'Primary Key': false });
  await apply();
  await tab.getByText('Published').waitFor();
});

test("a save keeps someone else's change to another field, and is refused over the same field", async () => {
  await engine.apply({ name: 'Shared', attributes: [{ name: 'A' }] });
  const { id } = await attribute('Shared', 'A');
  const { tab, set, apply } = await open(id);
  await engine.editAttribute('Shared', 'A', { length: 9 });
  await set({ Description: 'mine' });
  await apply();
  expect(await attribute('Shared', 'A')).toMatchObject({ length: 9, description: 'mine' });

  await engine.editAttribute('Shared', 'A', { description: 'theirs' });
  await set({ Description: 'mine again' });
  await apply();
  await tab.getByText('Someone else has changed this to "theirs"').waitFor();
  expect((await attribute('Shared', 'A')).description).toBe('theirs');
  await apply();
  expect((await attribute('Shared', 'A')).description).toBe('mine again');
});

test('a nested filter and a sort built in the tab decide what a run gives', async () => {
  await engine.load('Parts', 'Sku,Qty\nab,1\nAC,5\nb,9\nad,7\nc,2\n');
  await engine.apply(double('Chosen', 'Parts'));
  const { page, tab, set, press, apply } = await open((await engine.table('Chosen')).pipes[0].id);
  await press('Add attribute to Sort');
  await set({ 'Sort attribute': 'Qty', Direction: 'Descending' });
  await press('Add condition');
  await set({ 'Filter attribute': 'Qty', Comparator: 'is between', 'Least value': '2', 'Greatest value': '8' });
  await press('Add group');
  await set({ 'Filter attribute': 'Sku', Comparator: 'starts with', Value: 'a', 'Ignore Case': true });
  await tab.locator('.nested').getByRole('button', { name: 'Add condition' }).click();
  await set({ 'Filter attribute': 'Sku', Comparator: 'is one of', Values: 'x\nb' });
  await apply();
  await expectAccessible(page);
  await engine.run('Chosen');
  expect(await engine.values('Chosen', 'Twice')).toEqual(['14', '10']);
});

test('a deletion asks first, and is refused while something uses the object', async () => {
  await engine.load('Kit', 'Sku,Qty,Spare\na,3,\n');
  await engine.apply(double('Kit doubled', 'Kit'));
  const { page, tab, press } = await open((await engine.table('Kit')).id);
  const dialog = page.getByRole('dialog');
  for (const [button, reason] of [
    ['Delete Qty', 'Kit doubled, attribute Twice'],
    ['Delete', 'Kit doubled, pipe in'],
  ]) {
    await press(button);
    await dialog.getByText(reason).waitFor();
    await dialog.getByRole('button', { name: 'Close' }).click();
  }
  await press('Delete Spare');
  await expectAccessible(page);
  await dialog.getByRole('button', { name: 'Delete' }).click();
  await tab.getByRole('link', { name: 'Spare' }).waitFor({ state: 'detached' });
  expect((await engine.table('Kit')).attributes.map(({ name }) => name)).toEqual(['Sku', 'Qty', ...AUDIT]);
});

test('unsaved work survives a change in another tab, and closing asks first; open tabs survive a reload', async () => {
  await engine.apply({ name: 'Draft', attributes: [{ name: 'A' }, { name: 'B' }] });
  const { page, tab, set, press, heading, field } = await open((await engine.table('Draft')).id);
  await set({ Description: 'half done' });
  await tab
    .getByRole('row', { name: /\bB String/ })
    .getByText('String')
    .dblclick();
  await heading('B');
  await set({ Order: '1' });
  await press('OK');
  await expect.poll(() => tab.locator('.list-name a').allTextContents(), EVENTUALLY).toEqual(['B', 'A', ...AUDIT]);
  expect(await field('Description').inputValue()).toBe('half done');

  page.once('dialog', (question) => question.dismiss());
  await press('Cancel');
  await press('Apply');
  await expect.poll(async () => (await engine.table('Draft')).description, EVENTUALLY).toBe('half done');
  await page.goto(`${portal.baseUrl}/`);
  await heading('Draft');
});

test('a sequence is made from the repository, and its tab shows how far it has counted', async () => {
  await engine.load('Pair', 'Qty\n1\n2\n');
  const { page, tab, set, apply, heading } = await open((await engine.table('Pair')).id);
  await page.locator('#tree-new summary').click();
  await page.getByRole('link', { name: 'New sequence' }).click();
  await heading('New sequence');
  await set({ Name: 'Tickets', 'Start Value': '500' });
  await apply();
  await tab.getByText('No value has been drawn yet.').waitFor();
  const attributes = [{ name: 'Ticket', type: 'integer', expression: 'nextValue("Tickets")' }];
  await engine.apply({ name: 'Ticketed', pipes: [{ from: 'Pair' }], attributes });
  await engine.run('Ticketed');
  await page.reload();
  await page.locator('#repository').getByRole('link', { name: 'Tickets' }).click();
  expect(await tab.getByLabel('Current Value').textContent()).toBe('501');
  await expectAccessible(page);
});

test('a double click presses a button once', async () => {
  await engine.load('Clicked', 'Sku,Qty\na,3\n');
  await engine.apply(double('Clicked twice', 'Clicked'));
  const { page, tab, heading, press } = await open((await engine.table('Clicked twice')).id);
  const doubleClick = (name: string) => tab.getByRole('button', { name, exact: true }).dblclick({ delay: 100 });
  const runs: string[] = [];
  page.on('request', (request) => request.url().endsWith('/run') && runs.push(request.url()));
  await doubleClick('Run Analysis');
  await page.getByRole('heading', { name: 'Run: Clicked twice' }).waitFor();
  expect(runs).toHaveLength(1);

  await press('New pipe');
  await heading('New pipe');
  await doubleClick('Cancel');
  await heading('Clicked twice');
  await page.locator('#repository').getByRole('link', { name: 'New table' }).click();
  await page.getByRole('button', { name: 'Blank table' }).dblclick();
  await heading('New table');
  expect(await page.locator('.tab-panel').count()).toBe(2);
});

test('the console and the recordsets fit beside a tab on a laptop', async () => {
  await engine.load('Beside', 'Sku\na\n');
  const { page, tab } = await open((await engine.table('Beside')).id);
  const overhang = async (heading: string) => {
    const column = (await page.getByRole('columnheader', { name: heading }).boundingBox())!;
    return column.x + column.width - (await tab.boundingBox())!.x;
  };
  await tab.getByRole('link', { name: 'Show Recordsets' }).click();
  expect(await overhang('From Date')).toBeLessThanOrEqual(1);
  await page.getByRole('link', { name: 'Console', exact: true }).click();
  expect(await overhang('When')).toBeLessThanOrEqual(1);
});

test('a table starts as one to type into, and sheds that when it gains a pull pipe', async () => {
  await engine.load('Feed', 'Qty\n1\n');
  const { page, set, add, heading, apply } = await open((await engine.table('Feed')).id);
  await page.locator('#repository').getByRole('link', { name: 'New table' }).click();
  await page.getByRole('button', { name: 'Blank table' }).click();
  await heading('New table');
  await set({ Name: 'Fresh' });
  await add('attribute', 'Fresh', { Name: 'A' });
  await add('attribute', 'Fresh', { Name: 'B' });
  const outline = async () => {
    const { defaultDataRange, auditManualChanges, trackSupersededData, attributes } = await engine.table('Fresh');
    return [defaultDataRange, auditManualChanges, trackSupersededData, attributes.map(({ name }) => name)];
  };
  expect(await outline()).toEqual(['all', true, true, ['A', 'B', ...AUDIT]]);
  await add('pipe', 'Fresh', { From: 'Feed' });
  await set({ Enabled: false });
  await apply();
  expect(await outline()).toEqual(['latest', false, false, ['A', 'B']]);
  expect((await engine.table('Fresh')).enabled).toBe(false);
});

test('shortening retention and turning the audit off are saved only once confirmed', async () => {
  await engine.apply({ name: 'Risky', retention: { keepDays: 30 }, attributes: [{ name: 'A' }] });
  const { page, tab, set, apply } = await open((await engine.table('Risky')).id);
  await set({ 'Keep for N Days': '60' });
  await apply();
  await tab.getByText('Advanced', { exact: true }).click();
  await set({ 'Keep for N Days': '7', 'Audit Manual Changes': false });
  await apply();
  expect(await tab.getByRole('alert').innerText()).toMatch(/cannot be brought back.*cannot be rolled back/s);
  expect(await engine.table('Risky')).toMatchObject({ keepDays: 60, auditManualChanges: true });
  await expectAccessible(page);
  await tab.getByLabel('I understand').check();
  await apply();
  expect(await engine.table('Risky')).toMatchObject({ keepDays: 7, auditManualChanges: false });
  await set({ 'Retain All Data': true });
  await apply();
  expect(await engine.table('Risky')).toMatchObject({ keepDays: null, retainAll: true });
});

test('Restore in the Audit Summary puts a field back, and the tab says who last ran the table', async () => {
  await engine.load('Stocked', 'Qty\n1\n');
  await engine.apply({ ...double('Restored', 'Stocked'), description: 'first' });
  await engine.apply({ ...double('Restored', 'Stocked'), description: 'second' });
  await engine.run('Restored');
  const { page, tab, press, field } = await open((await engine.table('Restored')).id);
  expect(await tab.locator('dl', { hasText: 'Last Run By' }).textContent()).toMatch(/\d{4}-\d\d-\d\d.*cli/s);
  await tab.getByText('Audit Summary').click();
  await press('Restore Description to first');
  await expect.poll(() => field('Description').inputValue(), EVENTUALLY).toBe('first');
  await expectAccessible(page);
});
