import type { Page } from 'playwright-core';
import { expect, test } from 'vitest';
import { expectAccessible, launchBrowser } from '../support/browser.js';
import { testInstallation } from '../support/cli.js';
import { PASSWORD } from '../support/portal.js';
import { startServer } from '../support/server.js';
import { tabsOn } from '../support/tabs.js';

const JANUARY = 'Account,Currency,Amount\nNorth,EUR,100.10\nSouth,USD,40.00\nNorth,EUR,0.20\nWest,GBP,7.50\n';
const BAD_FEBRUARY = 'Account,Currency,Amount\nNorth,EUR,10010\nSouth,USD,4000\n';
const RATES = 'Code,Rate\nEUR,0.85\nUSD,0.79\nGBP,1\n';

const JANUARY_TOTALS = [
  ['North', '100.30', '85.26'],
  ['South', '40.00', '31.60'],
  ['West', '7.50', '7.50'],
];

const server = await startServer(await testInstallation());
const browser = await launchBrowser();

async function drop(page: Page, files: Record<string, string>) {
  const dataTransfer = await page.evaluateHandle((entries) => {
    const transfer = new DataTransfer();
    for (const [name, text] of entries) transfer.items.add(new File([text], name, { type: 'text/csv' }));
    return transfer;
  }, Object.entries(files));
  await page.dispatchEvent('#centre', 'drop', { dataTransfer });
}

/** The grid's rows, without their numbers and UIDs. */
function gridRows(page: Page) {
  return page
    .locator('.data-grid tbody tr')
    .evaluateAll((rows) => rows.map((row) => [...row.children].slice(1, -1).map((cell) => cell.textContent)));
}

test('a newcomer loads files, models in the tabs, runs, and rolls a bad month back', { timeout: 180_000 }, async () => {
  const page = await browser.newPage({ viewport: { width: 1280, height: 800 } });
  const faults: string[] = [];
  page.on('pageerror', (error) => faults.push(error.message));
  page.on('console', (message) => message.text().includes('Content Security Policy') && faults.push(message.text()));
  const centre = page.locator('#centre');
  const { tab, heading, press, set, add } = tabsOn(page);
  const expectTotals = (totals: string[][]) => expect.poll(() => gridRows(page), { timeout: 20_000 }).toEqual(totals);

  async function runAndShow() {
    await press('Run Analysis');
    await centre.getByRole('heading', { name: 'Run: Totals' }).waitFor();
    await centre.getByRole('link', { name: 'Show Data' }).click();
  }

  await expect.poll(server.output).toMatch(/\/setup\?/);
  await page.goto(/http\S+\/setup\?\S+/.exec(server.output())![0]);
  await page.getByLabel('First name').fill('Test');
  await page.getByLabel('Email').fill('administrator@example.com');
  for (const field of await page.locator('input[type="password"]').all()) await field.fill(PASSWORD);
  await page.locator('button.primary').click();
  await centre.waitFor();

  await drop(page, { 'Sales.csv': JANUARY, 'Rates.csv': RATES });
  await centre.getByRole('button', { name: 'Import all' }).click();
  await centre.getByText('Loaded 4 records into Sales.').waitFor();
  await centre.getByText('Loaded 3 records into Rates.').waitFor();

  await page.locator('#repository').getByRole('link', { name: 'New table' }).click();
  await centre.getByRole('button', { name: 'Blank table' }).click();
  await set({ Name: 'Totals', 'Table Type': 'Merge' });
  await add('pipe', 'Totals', { Name: 'sale', From: 'Sales' }, async () => {
    await press('Add attribute to Group');
    await set({ 'Group attribute': 'Account' });
  });
  await add('pipe', 'Totals', { Name: 'rate', From: 'Rates', Type: 'Look-up' }, async () => {
    await press('Add attribute to Index');
    await set({ 'Index attribute': 'Code', 'Index expression': 'first(sale.Currency)' });
    await expectAccessible(page);
  });
  await add('attribute', 'Totals', { Name: 'Account', Expression: '_key[1]' });
  await add('attribute', 'Totals', {
    Name: 'Sold',
    Type: 'Decimal',
    'Decimal Places': '2',
    Expression: 'sum(sale.Amout)',
  });
  await add('attribute', 'Totals', {
    Name: 'Pounds',
    Type: 'Decimal',
    'Decimal Places': '2',
    Expression: '_out.Sold * rate.Rate',
  });

  await tab.getByRole('link', { name: /no attribute "Amout"\. Did you mean "Amount"\?/ }).click();
  await heading('Sold');
  await tab.locator('[data-property="expression"]').getByText('no attribute "Amout"').first().waitFor();
  await expectAccessible(page);
  await set({ Expression: 'sum(sale.Amount)' });
  await press('OK');
  await heading('Totals');
  await tab.getByText('1 error').waitFor({ state: 'detached' });
  await tab.getByText('Published').waitFor();

  await runAndShow();
  await expectTotals(JANUARY_TOTALS);
  await expectAccessible(page);

  await drop(page, { 'February.csv': BAD_FEBRUARY });
  await centre.getByLabel('Into').last().selectOption({ label: 'Sales' });
  await centre.getByRole('button', { name: 'Import', exact: true }).click();
  await centre.getByText('Loaded 2 records into Sales.').waitFor();
  await runAndShow();
  await expectTotals([
    ['North', '10010.00', '8508.50'],
    ['South', '4000.00', '3160.00'],
  ]);

  await centre.getByRole('link', { name: 'Show Recordsets' }).click();
  await centre.getByRole('link', { name: 'Roll back…' }).click();
  await centre.getByRole('button', { name: 'Roll back 1 recordset' }).click();
  await centre.getByText('Rolled back', { exact: true }).waitFor();
  await centre.getByRole('link', { name: 'Show Data' }).click();
  await expectTotals(JANUARY_TOTALS);
  expect(faults).toEqual([]);
});
