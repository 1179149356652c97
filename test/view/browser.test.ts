import ExcelJS from 'exceljs';
import type { Page } from 'playwright-core';
import { expect, test } from 'vitest';
import { DemoService } from '../../src/demo/demo.service.js';
import { TABLES_WITH_VIEWS } from '../model/every-view-field.js';
import { HOSTILE, testScreens } from '../portal/screens.js';
import { expectAccessible } from '../support/browser.js';
import { tabsOn } from '../support/tabs.js';

const { app, context, baseUrl, browse, apply, load } = await testScreens();
await app.get(DemoService).install(context);

const designer = await browse('Designer', '/');

const eventually = (read: () => unknown) => expect.poll(read, { timeout: 20_000 });
const invoices = (page: Page) => page.locator('.data-grid tbody td:nth-of-type(1)').allTextContents();

async function openView(page: Page, name: string) {
  await page.locator('#repository-tree').getByRole('link', { name, exact: true }).click();
  await page.getByRole('heading', { name, exact: true, level: 1 }).waitFor();
}

/** Points at the chart's first bar, where it is drawn. */
async function pointAtFirstBar(page: Page) {
  await page.locator('.chart canvas').waitFor();
  const place = await page.locator('.chart').evaluate((element) => {
    const chart = window['echarts'].getInstanceByDom(element);
    return chart.convertToPixel({ seriesIndex: 0 }, [0, chart.getOption().series[0].data[0].value / 2]);
  });
  await page.locator('.chart').hover({ position: { x: place[0], y: place[1] } });
}

test('an Editor works the demo, and the audit has the action', async () => {
  const { page, centre } = await browse('Editor', '/');
  const [faults, fetched]: string[][] = [[], []];
  page.on('console', (message) => message.type() === 'error' && faults.push(message.text()));
  page.on('request', (request) => fetched.push(request.url()));
  await expectAccessible(page);
  expect(await page.locator('body').innerText()).not.toMatch(/Mismatches|Reconcil|Console|Model file/);

  await centre.getByRole('link', { name: 'Exceptions' }).click();
  await eventually(() => centre.locator('tr.rule-red').count()).toBe(2);
  await centre.getByLabel('Filter', { exact: true }).selectOption('By customer');
  await centre.getByRole('textbox', { name: 'Customer', exact: true }).fill('harrow');
  await centre.getByRole('button', { name: 'Apply' }).click();
  await eventually(() => invoices(page)).toEqual(['INV-2489', 'INV-2291']);

  await centre.getByLabel('Select row 1').check();
  await centre.getByRole('button', { name: 'Assign' }).click();
  const dialog = page.getByRole('dialog');
  await dialog.getByLabel('Owner').fill('Priya');
  await dialog.getByRole('button', { name: 'Assign' }).click();
  await dialog.getByText('Assigned 1 to Priya.').waitFor();
  await dialog.getByRole('button', { name: 'Close' }).click();
  await centre.getByRole('gridcell', { name: 'Priya' }).waitFor();

  await openView(page, 'Exceptions');
  await eventually(() => invoices(page)).toHaveLength(7);
  await centre.getByLabel('Select row 4').check();
  await centre.getByRole('button', { name: 'Write off' }).click();
  await dialog.getByLabel('Reason').selectOption('Bank charge');
  await dialog.getByRole('button', { name: 'Write off' }).click();
  await dialog.getByText('Wrote off £25.00.').waitFor();
  await dialog.getByRole('button', { name: 'Close' }).click();
  await openView(page, 'Written off');
  expect(await centre.locator('.card').innerText()).toMatch(/INV-2418.*£25\.00.*Bank charge.*Test Editor/s);
  await expectAccessible(page);

  await openView(page, 'Ageing');
  await centre.getByRole('link', { name: '£4,860.13' }).focus();
  for (const key of ['ArrowLeft', 'ArrowUp', 'Enter']) await page.keyboard.press(key);
  await eventually(() => invoices(page)).toEqual(['INV-2291']);
  expect(fetched.filter((url) => url.includes('echarts'))).toEqual([]);

  await openView(page, 'Owed by status');
  await pointAtFirstBar(page);
  await expectAccessible(page);
  await page.mouse.down();
  await page.mouse.up();
  await eventually(() => invoices(page)).toEqual(['INV-2502', 'INV-2531']);

  await centre.getByRole('button', { name: 'Download' }).click();
  const download = page.waitForEvent('download');
  await centre.getByRole('link', { name: 'Download Excel' }).click();
  const [sheet] = (await new ExcelJS.Workbook().xlsx.readFile(await (await download).path())).worksheets;
  expect(sheet.getColumn(4).values.slice(1)).toEqual(['Owed', 3120, 1466.25]);
  expect(faults).toEqual([]);
  expect(fetched.filter((url) => !url.startsWith(baseUrl))).toEqual([]);

  await designer.page.getByRole('link', { name: 'Audit', exact: true }).click();
  expect(await designer.centre.getByRole('row').filter({ hasText: 'Action "Assign"' }).first().innerText()).toContain(
    'Test Editor',
  );
});

test('a Designer builds a filter, reads a chart of awkward text, and picks from a Selection View', async () => {
  await apply(...TABLES_WITH_VIEWS);
  await load('Depots', 'Code,Town,Page\nD1,Leeds,\nD2,York,\n');
  const tableId = await load('Loads', `Depot,Town,Tonnes\nD1,"${HOSTILE.replaceAll('"', '""')}",50\nD2,York,20\n`);
  const { page, centre } = designer;
  await page.goto(`${baseUrl}/tabs/filter/new?table=${tableId}`);
  const { tab, press, set, settled } = tabsOn(page);
  await tab.getByText('It matches 2 of 2 records.').waitFor();
  await press('Add condition');
  await set({ 'Filter attribute': 'Town', Value: 'York' });
  await tab.getByText('It matches 1 of 2 records.').waitFor();
  await set({ Name: 'York' });
  await expectAccessible(page);
  await press('OK');

  await openView(page, 'By town');
  await pointAtFirstBar(page);
  await eventually(() => page.locator('.chart-tooltip').innerText()).toBe(`${HOSTILE}\nD1\n50`);
  const colour = () =>
    page
      .locator('.chart')
      .evaluate((element) => window['echarts'].getInstanceByDom(element).getOption().series[0].color);
  const light = await colour();
  await page.emulateMedia({ colorScheme: 'dark' });
  await eventually(colour).not.toBe(light);

  await openView(page, 'Entry');
  await centre.getByRole('button', { name: 'Properties' }).click();
  await settled();
  await tab.getByRole('button', { name: 'Move this attribute up' }).last().click();
  await settled();
  await tab.locator('.view-attribute summary').last().click();
  await tab.getByLabel('Selection View').last().focus();
  expect(await tab.getByLabel('Selection View').last().locator('option').allTextContents()).toContain('Depots › Pick');
  await press('Apply');
  await eventually(() => centre.locator('.record-field > label').first().innerText()).toContain('Depot');
  await expectAccessible(page);
  await centre.getByLabel(/^Town/).fill('York');
  await centre.getByRole('button', { name: 'Choose Depot' }).click();
  await page.getByRole('dialog').getByRole('button', { name: 'D2' }).waitFor();
  await expectAccessible(page);
  await page.getByRole('dialog').getByRole('button', { name: 'D2' }).click();
  await centre.getByRole('button', { name: 'Save', exact: true }).click();
  await eventually(() => centre.locator('#record-form [name^="stored."]').first().inputValue()).toBe('D2');
});
