import { afterEach, expect, test } from 'vitest';
import { cells } from '../portal/screens.js';
import { expectAccessible, launchBrowser } from '../support/browser.js';
import { signInOn } from '../support/portal.js';
import { tabsOn } from '../support/tabs.js';
import { testOrders } from './orders.js';

const { portal, engine, idOf } = await testOrders();
const page = await (await launchBrowser()).newPage({ viewport: { width: 1280, height: 800 } });
const { keyboard } = page;
const { tab, field, set, press, settled, heading } = tabsOn(page);
const faults: string[] = [];
page.on('pageerror', (error) => faults.push(error.message));
page.on('dialog', (dialog) => dialog.accept());
// Chromium reports here what the content security policy blocks, and CodeMirror what its extensions throw.
page.on(
  'console',
  (message) => message.type() === 'error' && !/^Failed to load/.test(message.text()) && faults.push(message.text()),
);
afterEach(() => expect(faults.splice(0)).toEqual([]));
await page.goto(portal.baseUrl);
await signInOn(page, await portal.addUser('Designer'));

const poll = <Value>(read: () => Promise<Value>) => expect.poll(read, { timeout: 10_000 });
const posted = () =>
  tab
    .locator(':is([data-property=expression], [data-property=index], [data-property=filter]) textarea[data-expression]')
    .last()
    .inputValue();
const chosen = () =>
  tab.locator('.cm-tooltip:not(.cm-tooltip-autocomplete-disabled) [aria-selected]').allTextContents();
const errors = () => tab.locator('.expression-errors span').allTextContents();
const hasFocus = () =>
  tab
    .locator(':is([data-property=expression], [data-property=index], [data-property=filter]) .cm-content')
    .last()
    .evaluate((element) => element.matches(':focus'));

async function open(name: string) {
  await page.evaluate(() => sessionStorage.clear());
  await page.goto(`${portal.baseUrl}/tabs/object/${idOf(name)}`);
  await tab
    .locator(':is([data-property=expression], [data-property=index], [data-property=filter]) .cm-content')
    .last()
    .waitFor();
  const named = page.waitForResponse(/expression\/names/);
  await tab
    .locator(':is([data-property=expression], [data-property=index], [data-property=filter]) .cm-content')
    .last()
    .click();
  await (await named).finished();
  await keyboard.press('Control+a');
}

async function complete(typed: string, option: string) {
  await keyboard.type(typed);
  await poll(chosen).toEqual([expect.stringContaining(option)]);
  await keyboard.press('Tab');
}

test('a name is completed, an error is underlined and fixed, and the preview shows the answer', async () => {
  await open('Total');
  await complete('in.un', 'Unit PriceDecimal');
  await keyboard.type(' / Qtyy');
  await keyboard.press('Backspace');
  await keyboard.press('Escape');
  await poll(() => tab.locator('.cm-lintRange-error').allTextContents()).toEqual(['Qty']);
  expect(await errors()).toEqual([expect.stringContaining('Did you mean in.Qty?')]);
  expect(await field('Expression').getAttribute('aria-invalid')).toBe('true');
  await expectAccessible(page);

  await press('Use in.Qty');
  expect(await posted()).toBe('in."Unit Price" / in.Qty');
  await poll(errors).toEqual([]);
  await poll(async () =>
    cells(await tab.locator('[data-property=expression] .expression-preview').innerHTML()),
  ).toEqual([
    ['1.50', '2', expect.stringMatching(/^0\.750*$/)],
    ['4.25', '0', expect.stringContaining('zero')],
    ['null', '3', 'null'],
  ]);
  await expectAccessible(page);
  await page.emulateMedia({ colorScheme: 'dark' });
  await expectAccessible(page);
  await page.emulateMedia({ colorScheme: 'light' });
});

test('what is typed before the names have come is completed when they do', async () => {
  let release!: () => void;
  const released = new Promise<void>((resolve) => (release = resolve));
  await page.route(/expression\/names/, (route) => released.then(() => route.continue()));
  await page.goto(`${portal.baseUrl}/tabs/object/${idOf('Total')}`);
  await tab.locator('[data-property=expression] .cm-content').click();
  await keyboard.press('Control+a');
  await keyboard.type('in.q');
  release();
  await poll(chosen).toEqual([expect.stringContaining('Qty')]);
  await page.unrouteAll({ behavior: 'wait' });
});

test('typed as in a spreadsheet, a formula comes out right', async () => {
  await open('Total');
  await keyboard.type('=');
  await poll(chosen).toEqual(['in.RefString']);
  await keyboard.type('IF(');
  await poll(() => tab.locator('.cm-signature mark').allTextContents()).toEqual(['test']);
  await complete('qty', 'in.Qty');
  await keyboard.type('>1,');
  await poll(() => tab.locator('.cm-signature mark').allTextContents()).toEqual(['then']);
  await complete('LEN', 'stringLength');
  await keyboard.type('"ab"),');
  await complete('_out.', 'Net');
  await keyboard.type(')');
  expect(await posted()).toBe('IF(in.Qty>1,stringLength("ab"),_out.Net)');
  await keyboard.press('Tab');
  expect(await field('Order').evaluate((element) => element.matches(':focus'))).toBe(true);
});

test('variables, sequences, quoted names and internal variables are completed', async () => {
  await open('Total');
  await complete('$', '$units');
  await complete(' + nextv', 'nextValue');
  await complete('"ord', 'Order numbers');
  await complete(') + in."un', 'Unit Price');
  await complete(' + _use', '_user');
  await complete('i', 'id');
  expect(await posted()).toBe('$units + nextValue("Order numbers") + in."Unit Price" + _user.id');
});

test('the cursor, focus and undo history last through a redraw and Apply, and Ctrl-Enter saves', async () => {
  await open('Last');
  await keyboard.type('12');
  await keyboard.press('ArrowLeft');
  await set({ Type: 'Date' });
  await poll(errors).toEqual([expect.stringContaining('Date cannot hold')]);
  await set({ Type: 'Decimal' });
  await poll(errors).toEqual([]);
  await tab.locator('label', { hasText: /^Expression$/ }).click();
  await keyboard.type('0');
  expect(await posted()).toBe('102');

  await tab.locator('form').evaluate((form: HTMLFormElement) => form.requestSubmit());
  await settled();
  expect(await hasFocus()).toBe(true);
  await keyboard.press('Control+z');
  expect(await posted()).toBe('12');
  await keyboard.press('Control+Enter');
  await poll(async () => (await engine.table('Priced')).attributes.at(-1)?.expression).toBe('12');
});

test('a slow answer about older text is dropped', async () => {
  await open('Total');
  let release = () => {};
  const held = new Promise<void>((asked) => {
    void page.route(/expression\/check/, async (route) => {
      if (!route.request().postData()?.includes('slow')) return route.continue();
      const response = await route.fetch();
      await new Promise<void>((resolve) => ((release = resolve), asked()));
      await route.fulfill({ response });
    });
  });
  await set({ Expression: 'slow + 1' });
  await held;
  await set({ Expression: 'quick + 1' });
  await poll(errors).toEqual([expect.stringContaining('quick')]);
  release();
  await page.unrouteAll({ behavior: 'wait' });
  await page.evaluate(() => fetch('/healthz'));
  expect(await errors()).toEqual([expect.stringContaining('quick')]);
});

test("each of a look-up's rows has an editor, which follows its row when another is removed", async () => {
  await open('rate');
  await press('Add attribute to Index');
  await set({ 'Index expression': 'in.Reff + 1' });
  await poll(errors).toEqual([expect.stringContaining('"Reff"')]);
  await expectAccessible(page);
  await tab.locator('[data-rows="index:remove:0"]').click();
  await poll(() =>
    tab
      .locator(':is([data-property=expression], [data-property=index], [data-property=filter]) .cm-content')
      .allTextContents(),
  ).toEqual(['in.Reff + 1']);
  await press('Use Ref');
  expect(await posted()).toBe('in.Ref + 1');
});

test("a filter's condition keeps its editor through a redraw, and its expression is saved", async () => {
  await open('in');
  await keyboard.type('1 + 2');
  await set({ Comparator: (await field('Comparator').locator('[value="greaterThan"]').textContent())! });
  await settled();
  await field('Filter expression').focus();
  await keyboard.type('0');
  await press('Apply');
  await settled();
  const [pipe] = (await engine.table('Priced')).pipes;
  expect(pipe?.filter?.terms).toMatchObject([{ comparator: 'greaterThan', expression: '1 + 20' }]);
});

test('an open editor shows a rename made in another tab, and is not marked as changed', async () => {
  await open('Total');
  await page.evaluate((id) => {
    const opener = document.body.appendChild(document.createElement('button'));
    opener.dataset.openTab = `/tabs/object/${id}`;
    opener.click();
    opener.remove();
  }, idOf('Net'));
  await heading('Net');
  await set({ Name: 'Nett' });
  await press('OK');
  await heading('Total');
  await poll(() => field('Expression').textContent()).toBe('_out.Nett * rate.Rate');
  expect(await tab.locator('form[data-dirty]').count()).toBe(0);
});
