import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { testScreens } from '../portal/screens.js';
import { expectAccessible, follow } from '../support/browser.js';
import { tabsOn } from '../support/tabs.js';
import { savePicture } from './pictures.js';

// Follows docs/tutorial.md. With SCREENSHOTS=1 it also makes that page's pictures again.

const TUTORIAL = readFileSync('docs/tutorial.md', 'utf8').replace(/\s+/g, ' ');
const { browse, work, signIn } = await testScreens();
const { page, centre } = await browse('Designer', '/');
const tabs = tabsOn(page);
const RESULT = 'Ledger against Bank';

/** Words that the tutorial has, so that neither it nor the portal can change without the other. */
function told(words: string) {
  expect(TUTORIAL).toContain(words);
  return words;
}

const control = (name: string, within = centre) =>
  within
    .getByRole('button', { name: told(name), exact: true })
    .or(within.getByRole('link', { name, exact: true }))
    .first();
const press = (name: string, within = centre) => control(name, within).click();
const repository = page.locator('#repository');
const cell = (text: string) => centre.locator('.data-grid td').getByText(text, { exact: true }).first();

async function picture(name: string, height: number) {
  told(`images/${name}.png`);
  await savePicture(page, `docs/images/${name}.png`, { ...(await centre.boundingBox())!, height });
}

async function drop(file: string) {
  await follow(page, page.locator('#main-links').getByRole('link', { name: 'Import' }));
  await centre.locator('input[type=file]').setInputFiles(`docs/samples/${told(file)}`);
  await centre.getByLabel('Into').waitFor();
}

async function choose(label: string, value: string) {
  const drawn = page.waitForResponse((response) => response.request().method() === 'POST');
  const field = centre.getByLabel(label);
  await (label === 'Table name' ? field.fill(told(value)).then(() => field.blur()) : field.selectOption(told(value)));
  await drawn;
}

async function importIt(outcome: string) {
  await press('Import');
  await centre.getByText('Queued').waitFor();
  await work();
  await centre.getByText(outcome).waitFor();
}

async function run(button = 'Run Analysis') {
  await press(button);
  await centre.getByRole('heading', { name: `Run: ${RESULT}` }).waitFor();
  await work();
  await press('Show Data');
  await centre.locator('.data-grid').waitFor();
}

async function open(table: string) {
  await press(table, repository);
  await centre.getByRole('heading', { name: table, exact: true }).waitFor();
}

/** Each record's Reference, Difference, Status and Comment. */
function differences() {
  return centre
    .locator('.data-grid tbody tr')
    .evaluateAll((rows) =>
      rows.map((row) => [0, 3, 4, 5].map((at) => row.querySelectorAll('td')[at]?.textContent?.trim()).join(' | ')),
    );
}

async function typeAndSave(text: string) {
  await page.keyboard.type(told(text));
  await page.keyboard.press('Enter');
  await press('Save');
  await control('Save').waitFor({ state: 'hidden' });
}

test('the tutorial reconciles two months', async () => {
  await drop('statement-2026-09.csv');
  await choose('Table name', 'Bank');
  await choose(told('Each later file'), 'Adds to the records');
  await picture('preview', 756);
  await importIt('9 records');
  await drop('ledger-2026-09.xlsx');
  await choose('Table name', 'Ledger');
  await choose('Each later file', 'Adds to the records');
  await importIt('8 records');

  await press('New table', repository);
  await centre.getByRole('link', { name: told('Compare by key') }).click();
  await choose('First table', 'Ledger');
  await choose('Table to compare it with', 'Bank');
  await centre.getByLabel(told('Only the differences')).check();
  await centre.getByLabel(told('Add a Comment column')).check();
  await centre.locator('#outcome').getByText('Comment').waitFor();
  await picture('compare-by-key', 720);
  await press('Create table');
  await tabs.heading(RESULT);
  await tabs.press(told('Cancel'));
  await run();
  expect(await differences()).toEqual([
    'INV-1024 | -486.20 | Only in Bank | null',
    'INV-1042 | 486.20 | Only in Ledger | null',
    'INV-1044 | 15.00 | Different | null',
    'INV-1046 | 1120.75 | Only in Ledger | null',
    '(blank in Bank) | 12.50 | Only in Bank | null',
  ]);

  await open('Bank');
  await cell(told('INV-1024')).click();
  await typeAndSave('INV-1042');
  await open(RESULT);
  await centre.getByText(told('out of date')).waitFor();
  await run();
  await centre.getByRole('row', { name: 'INV-1044' }).locator('td').nth(5).click();
  await typeAndSave('Short by the transfer fee');
  await picture('differences', 300);
  expect(await centre.getByText('out of date').count()).toBe(0);

  // A moment is given in whole seconds.
  const september = new Date(Math.ceil(Date.now() / 1000) * 1000);
  await page.waitForTimeout(september.getTime() + 1000 - Date.now());
  await drop('statement-2026-10.csv');
  await importIt('6 records');
  await drop('ledger-2026-10.xlsx');
  await importIt('5 records');
  await run(`Run ${RESULT}`);
  expect(await differences()).toEqual([
    'INV-1044 | 15.00 | Different | Short by the transfer fee',
    'INV-1050 | 760.00 | Only in Ledger | null',
    '(blank in Bank) | 25.00 | Only in Bank | null',
  ]);

  await centre.getByRole('row', { name: 'INV-1044' }).locator('td').nth(3).click();
  await press('Trace');
  await centre.getByRole('heading', { name: 'Difference is 15.00' }).waitFor();
  await picture('trace', 545);
  await centre
    .getByRole('link', { name: told('959.50') })
    .last()
    .click();
  await centre.getByText(/line 10/i).waitFor();

  await follow(page, control('Console', page.locator('#main-links')));
  await centre.getByRole('link', { name: RESULT }).first().click();
  await centre.getByRole('link', { name: told('What changed') }).click();
  await centre.getByRole('row', { name: /Removed.*INV-1046/ }).waitFor();
  await centre.getByRole('row', { name: /Added.*INV-1050/ }).waitFor();

  await open(RESULT);
  await press('As of…');
  await centre
    .getByLabel('Show the table as it stood at')
    .fill(september.toISOString().slice(0, 19).replace(/:00$/, ''));
  await page.keyboard.press('Enter');
  await cell('INV-1046').waitFor();
});

test('a tab opens its help at the right heading, beside itself, and the manual can be searched', async () => {
  await open(RESULT);
  await centre.getByRole('button', { name: 'Properties' }).click();
  await tabs.tab.getByRole('link', { name: 'in2', exact: true }).click();
  await tabs.heading('in2');
  await tabs.tab.getByRole('link', { name: 'Help' }).click();
  const heading = centre.getByRole('heading', { name: 'Pipes', exact: true });
  await expect.poll(async () => (await heading.boundingBox())?.y, { timeout: 20_000 }).toBeLessThan(150);
  await expectAccessible(page);

  await centre.getByLabel('Search the manual').fill('running totals');
  await page.keyboard.press('Enter');
  await centre.getByRole('link', { name: 'Which table do I need? › Running totals' }).waitFor();
});

test('the portal serves the manual’s pages, pictures and sample files, and nothing else', async () => {
  const viewer = await signIn('Viewer');
  expect((await viewer.get('/help')).text).toContain('href="/help/tutorial"');
  expect((await viewer.get('/help/images/preview.png')).headers.get('Content-Type')).toBe('image/png');
  expect((await viewer.get('/help/samples/statement-2026-09.csv')).text).toContain('INV-1024');
  expect((await viewer.get('/help?q=%3Cb%3Eunheard')).text).toContain('matches “&lt;b&gt;unheard”');
  for (const path of ['/help/nothing', '/help/images/nothing.png', '/help/samples/..%2FREADME.md', '/help/other/a'])
    expect((await viewer.get(path)).status, path).toBe(404);
});
