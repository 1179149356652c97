import { expect, test } from 'vitest';
import { testScreens } from '../portal/screens.js';
import { expectAccessible } from '../support/browser.js';
import { tabsOn } from '../support/tabs.js';
import { example } from './support.js';

const { load, work, browse } = await testScreens();
await load('Movements', example('running-totals/Movements.csv'));
await load('Deliveries', example('price-by-date/Deliveries.csv'));
await load('Prices', example('price-by-date/Prices.csv'));
const { page, centre } = await browse('Designer', '/');
const name = centre.getByLabel('Name of the new table');
const choose = (label: string, option: string) => centre.getByLabel(label, { exact: true }).selectOption(option);
const create = () => centre.getByRole('button', { name: 'Create table' }).click();

async function wish(label: string) {
  await page.locator('#repository').getByRole('link', { name: 'New table' }).click();
  await centre.getByRole('heading', { name: 'New table' }).waitFor();
  await expectAccessible(page);
  await centre.getByRole('link', { name: label }).click();
}

/** Runs the table that has just been made, and gives one column of its grid. */
async function runAndRead(table: string, attribute: string) {
  await tabsOn(page).heading(table);
  await centre.getByRole('button', { name: 'Run Analysis' }).first().click();
  await centre.getByRole('heading', { name: `Run: ${table}` }).waitFor();
  await work();
  await centre.getByRole('link', { name: 'Show Data' }).click();
  await centre.locator('.data-grid tbody tr').first().waitFor();
  const headings = await centre.locator('.data-grid thead tr > *').allTextContents();
  const at = headings.findIndex((heading) => heading.includes(attribute));
  return centre.locator(`.data-grid tbody tr > :nth-child(${at + 1})`).allTextContents();
}

test('a price by date is built from New Table, past two mistakes', async () => {
  await wish('Price by date');
  await choose('Table to price', 'Deliveries');
  await choose('Table of prices', 'Prices');
  await expect.poll(() => name.inputValue()).toBe('Deliveries priced');
  await centre.getByLabel('Leave it blank', { exact: true }).check();
  await choose('Match on: Prices, row 1', 'From');
  await name.fill('');
  await create();
  await centre.getByText('Give the table a name.').waitFor();
  await centre.getByText('Fuel in Deliveries is of type String, but From in Prices is of type Date.').waitFor();
  expect(await centre.getByLabel('Leave it blank', { exact: true }).isChecked()).toBe(true);
  await expectAccessible(page);

  await choose('Match on: Prices, row 1', 'Fuel');
  await name.pressSequentially('Fuel bill');
  await name.press('Enter');
  expect(await runAndRead('Fuel bill', 'Value')).toEqual([
    '145.00',
    '152.00',
    '55.20',
    expect.not.stringMatching(/\d/),
  ]);
});

test('a running balance is built from New Table, whose proposals follow the chosen table', async () => {
  await wish('Running totals');
  await choose('Table of movements', 'Prices');
  await expect.poll(() => name.inputValue()).toBe('Prices with running totals');
  await centre.getByRole('group', { name: 'Start again for each' }).getByLabel('Fuel').uncheck();
  await choose('Table of movements', 'Movements');
  await expect.poll(() => name.inputValue()).toBe('Movements with running totals');
  await expectAccessible(page);
  await create();
  expect(await runAndRead('Movements with running totals', 'Running Amount')).toEqual([
    '1200.00',
    '1154.80',
    '854.80',
    '500.00',
    '501.25',
  ]);
});

test('a table to type into gains a row for each column that is named', async () => {
  await wish('Type records by hand');
  await centre.getByLabel('Name of column 1').pressSequentially('Owner');
  await centre.getByLabel('Name of column 2').pressSequentially('Share');
  await choose('What column 2 holds', 'decimal');
  await name.fill('Owners');
  await expectAccessible(page);
  await create();
  await centre.getByRole('button', { name: 'New record' }).waitFor();
  await tabsOn(page).heading('Owners');
  expect(await tabsOn(page).tab.textContent()).toMatch(/Owner\s*String.*Share\s*Decimal/s);
});
