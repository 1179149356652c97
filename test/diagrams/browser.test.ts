import { expect, test } from 'vitest';
import { testScreens } from '../portal/screens.js';
import { publishingOn } from '../publishing/steps.js';
import { expectAccessible } from '../support/browser.js';
import { EVENTUALLY, testEngine } from '../support/engine.js';
import { tabsOn } from '../support/tabs.js';
import { canvasOn, CUSTOMERS, ORDERS } from './support.js';

const portal = await testScreens();
const engine = await testEngine(portal);
const { table, values, load } = engine;
await engine.worker();
const { page } = await portal.browse('Designer', '/analysis-models');
const { node, dialog, drag, press, name, port, stage } = canvasOn(page);
const tabs = tabsOn(page);
const { keyboard } = page;
page.setDefaultTimeout(20_000);
const faults: Error[] = [];
page.on('pageerror', (error) => faults.push(error));

async function check(screen: string) {
  await expectAccessible(page);
  expect(faults).toEqual([]);
  if (process.env.SCREENSHOTS) await page.screenshot({ path: `${process.env.SCREENSHOTS}/${screen}.png` });
}

const eventually = (find: () => Promise<unknown>) => expect.poll(find, EVENTUALLY);
const focused = () => page.locator(':focus').getAttribute('aria-label');
const positions = async () => [...(await engine.models.current(engine.context)).analysisModels.values()][0].positions;
const cornerOf = (table: string) => node(table).evaluate((element) => element.style.translate);

async function takeAttributes(target: string) {
  await node(target).dblclick();
  await tabs.heading(target);
  await tabs.press('Take from inputs');
  await dialog.getByRole('button', { name: 'Add attributes' }).click();
  await tabs.tab.getByRole('link', { name: 'Qty', exact: true }).waitFor();
  await tabs.press('Cancel');
}

test('five tables are built on the canvas and run, and a narrowed attribute gets its old values back', async () => {
  await page.getByText('Nothing to show yet').waitFor();
  await check('empty');
  await page.getByRole('button', { name: 'Save as Analysis Model' }).click();
  await dialog.getByLabel('Name').fill('Stock');
  await keyboard.press('Enter');
  await page.getByRole('button', { name: 'Add a table' }).waitFor();

  await page.getByRole('button', { name: 'Create a table' }).click();
  await check('new');
  await name('North');
  await keyboard.press('n');
  await dialog.getByLabel('Name').fill('north');
  await keyboard.press('Enter');
  await dialog.getByText('Another table is already named "north".').waitFor();
  await name('South');
  await keyboard.press('n');
  await name('Both');
  await keyboard.press('n');
  await name('Checked');
  await load('North', 'Sku,Qty\na,3\nb,lots\n');
  await load('South', 'Sku,Qty\nc,few\n');

  for (const [from, to] of [
    ['North', 'Both'],
    ['South', 'Both'],
    ['Both', 'Checked'],
  ]) {
    await drag(port(from), node(to));
    await dialog.getByRole('button', { name: /^Pull/ }).click();
    await page.getByLabel(new RegExp(`^Pull pipe in2? from ${from} to ${to}`)).waitFor();
  }
  await drag(port('Checked'), stage, { x: 800, y: 560 });
  await name('Report');
  for (const target of ['Both', 'Checked', 'Report']) await takeAttributes(target);
  await node('Report').getByText('Not run yet').waitFor();

  const held = await engine.hold('Checked');
  await press('Report', 'Run Analysis');
  await node('Checked').getByText('Running').waitFor();
  await node('Report').getByText('Waiting').waitFor();
  await check('running');
  await held.release();
  await page.getByText('Report ran in').waitFor();
  await node('Report').getByText('3 records').waitFor();
  expect(await values('Report', 'Qty')).toEqual(['3', 'lots', 'few']);

  const steps = publishingOn(page);
  await press('Report', 'Properties');
  await steps.rename('Qty', 'Held');
  await node('Report').getByText('Out of date').waitFor();
  expect(await steps.narrow({ Expression: '1', Type: 'Integer' })).toContain('would lose 2 stored values');
  await steps.confirm();
  expect(await values('Report', 'Held')).toEqual(['3', null, null]);
  await page.emulateMedia({ colorScheme: 'dark' });
  await check('narrowed');
  await steps.restore();
  expect(await values('Report', 'Held')).toEqual(['3', 'lots', 'few']);
});

test('the keyboard moves about, draws a pipe, and moves, removes and adds a table; a drag is kept', async () => {
  await page.evaluate(() => sessionStorage.clear());
  await page.emulateMedia({ colorScheme: 'light', reducedMotion: 'reduce' });
  await page.reload();
  await node('North').waitFor();
  await page.getByRole('button', { name: 'Properties of the diagram' }).focus();
  await keyboard.press('Tab');
  expect(await focused()).toMatch(/^North,/);
  for (const key of ['p', 'ArrowRight', 'ArrowRight', 'Enter']) await keyboard.press(key);
  await dialog.getByText('Pipe from North to Checked').waitFor();
  await check('pipe');
  for (const key of ['Tab', 'Tab', 'Enter']) await keyboard.press(key);
  const pipe = page.getByLabel('Push pipe in2 from North to Checked');
  await pipe.waitFor();
  expect(
    await page.locator('.diagram-line.push > :first-child').evaluate((line) => getComputedStyle(line).strokeDasharray),
  ).not.toBe('none');
  while (!(await focused())?.startsWith('Push pipe')) await keyboard.press('Tab');
  await keyboard.press('s');
  await eventually(async () => (await table('Checked')).pipes[1].static).toBe(true);
  await check('keyboard');

  await keyboard.press('ArrowLeft');
  const { id } = await table('Both');
  const placeOfBoth = async () => (await positions()).find(({ tableId }) => tableId === id)!;
  const before = await placeOfBoth();
  for (const key of ['Shift+ArrowDown', 'Shift+ArrowDown']) await keyboard.press(key);
  await eventually(placeOfBoth).toEqual({ ...before, y: before.y + 32 });
  await keyboard.press('Delete');
  await node('Both').waitFor({ state: 'detached' });
  await keyboard.press('a');
  await keyboard.type('bot');
  await dialog.getByRole('button', { name: 'Both' }).waitFor();
  await check('find');
  await keyboard.press('Enter');
  await node('Both').and(page.locator(':focus')).waitFor();

  await drag(node('Both'), stage, { x: 500, y: 120 });
  const corner = await cornerOf('Both');
  await eventually(async () => `${(await placeOfBoth())?.x}px ${(await placeOfBoth())?.y}px`).toBe(corner);
  await keyboard.press('1');
  await keyboard.press('+');
  await page.reload();
  await page.getByRole('button', { name: '125%' }).waitFor();
  expect(await cornerOf('Both')).toBe(corner);
});

test('several tables are selected and dragged together, the wheel pans and zooms, and a run is cancelled', async () => {
  const selected = () => page.locator('.diagram-node.selected').count();
  const boxOf = async (table: string) => (await node(table).boundingBox())!;
  await page.getByRole('button', { name: /^Show all/ }).click();
  await node('North').click();
  await node('South').click({ modifiers: ['Shift'] });
  expect(await selected()).toBe(2);
  const places = async () => {
    const [all, ids] = [await positions(), await Promise.all(['North', 'South', 'Report'].map(table))];
    return ids.map(({ id }) => all.find(({ tableId }) => tableId === id)!.y);
  };
  const before = await places();
  const { x, y } = await boxOf('North');
  await page.mouse.move(x + 20, y + 20);
  await page.mouse.down();
  await page.mouse.move(x + 20, y + 80, { steps: 2 });
  await page.mouse.up();
  await eventually(places).not.toEqual(before);
  const moves = (await places()).map((after, at) => after - before[at]);
  expect(moves).toEqual([moves[0], moves[0], 0]);

  await keyboard.press('Escape');
  expect(await selected()).toBe(0);
  const whole = (await stage.boundingBox())!;
  await keyboard.down('Shift');
  await page.mouse.move(whole.x + 4, whole.y + 4);
  await page.mouse.down();
  await page.mouse.move(whole.x + whole.width - 4, whole.y + whole.height - 4, { steps: 2 });
  await page.mouse.up();
  await keyboard.up('Shift');
  expect(await selected()).toBe(5);
  await check('selected');

  const start = await boxOf('Checked');
  await page.mouse.move(start.x, start.y);
  await keyboard.down('Control');
  await page.mouse.wheel(0, 100);
  await keyboard.up('Control');
  await eventually(async () => (await boxOf('Checked')).width).toBeLessThan(start.width);
  const zoomed = await boxOf('Checked');
  expect(Math.hypot(zoomed.x - start.x, zoomed.y - start.y)).toBeLessThan(2);
  await page.mouse.wheel(0, 50);
  await eventually(async () => Math.round(zoomed.y - (await boxOf('Checked')).y)).toBe(50);

  const held = await engine.hold('Checked');
  await press('Report', 'Run Analysis');
  await held.reached();
  await page.locator('.diagram-run').getByRole('button', { name: 'Cancel' }).click();
  await page.getByText('The run of Report was cancelled.').waitFor();
  await held.release();
  expect(await values('Report', 'Held')).toEqual(['3', 'lots', 'few']);
});

test('a relationship is drawn on an ERD, and its foreign key is then picked by name', async () => {
  await engine.apply(CUSTOMERS, { ...ORDERS, relationships: [] });
  await load('Customers', 'Id,Name,Town\n1,Acme,Leeds\n2,Borealis,Oslo\n3,Acme,York\n');
  await load('Orders', 'Number,Customer,Note\n10,1,Rush\n');
  await page.goto(`${portal.baseUrl}/erds`);
  const row = (entity: string, attribute: string) => node(entity).getByRole('listitem').filter({ hasText: attribute });
  await drag(row('Customers', 'Id').locator('.diagram-port').last(), row('Orders', 'Customer'));
  await page.getByLabel('Relationship Customers: Customer of Orders names Id of Customers').waitFor();
  await check('erd');

  await press('Orders', 'Show Data');
  await page.getByRole('link', { name: 'Acme Leeds' }).waitFor();
  await page.locator('td.key-cell').click({ position: { x: 2, y: 2 } });
  await keyboard.type('acme');
  await page.getByRole('option', { name: 'Acme York' }).waitFor();
  await check('grid-picker');
  for (const key of ['ArrowDown', 'Enter', 'Control+s']) await keyboard.press(key);
  await page.getByRole('link', { name: 'Acme York' }).waitFor();
  expect(await values('Orders', 'Customer')).toEqual(['3']);

  await page.goto(`${portal.baseUrl}/tables/${(await table('Orders')).id}/records/1`);
  const box = page.locator('[data-targets]');
  expect(await box.inputValue()).toBe('Acme York');
  // Tab comes before the offers do.
  await box.fill('oslo');
  await keyboard.press('Tab');
  await eventually(() => box.inputValue()).toBe('Borealis Oslo');
  await page.getByRole('button', { name: 'Save', exact: true }).click();
  await page.getByRole('link', { name: 'Open Borealis Oslo' }).waitFor();
  await box.click();
  await page.getByRole('option', { name: 'Acme York' }).waitFor();
  await check('form-picker');
  await keyboard.press('Escape');
  await page.getByRole('link', { name: 'Open Borealis Oslo' }).click();
  await page.getByRole('region', { name: 'Orders by Customer' }).getByText('Rush').waitFor();
  await check('related');
  page.once('dialog', (question) => void question.accept());
  await page.getByRole('button', { name: 'Delete', exact: true }).click();
  await page.getByText('cannot be deleted while 1 record of Orders refers to it').waitFor();
});
