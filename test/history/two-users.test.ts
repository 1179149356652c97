import type { Page } from 'playwright-core';
import { expect, test } from 'vitest';
import { cells, testScreens } from '../portal/screens.js';
import { expectAccessible } from '../support/browser.js';
import { signInOn } from '../support/portal.js';
import { RATES, total } from './support.js';

const screens = await testScreens();
const viewer = await screens.signIn('Viewer');

const cell = (page: Page, column: number) =>
  page.locator(`.data-grid tbody tr:first-child > :nth-child(${column + 1})`);
const text = async (page: Page, selector: string) =>
  (await page.locator(selector).allInnerTexts()).map((each) => each.replace(/\s+/g, ' ').trim());

async function correct(page: Page, rate: string) {
  await cell(page, 2).click();
  await page.keyboard.type(rate);
  await page.keyboard.press('Control+s');
}

test('two users correct a rate, run it, roll it back and restore it', async () => {
  const rates = `/tables/${await screens.load('Rates', RATES)}`;
  await screens.apply(total('Total', 'Rates'));
  const totals = `/tables/${await screens.idOf('Total')}`;
  const shown = async () => [cells((await viewer.get(rates)).text)[0][2], cells((await viewer.get(totals)).text)[0][1]];
  const { page: designer, centre } = await screens.browse('Designer', rates);
  const dark = { colorScheme: 'dark', viewport: { width: 1280, height: 800 } } as const;
  const editor = await designer.context().browser()!.newPage(dark);
  await editor.goto(screens.baseUrl + rates);
  await signInOn(editor, await screens.addUser('Editor'));
  async function run() {
    await designer.goto(screens.baseUrl + totals);
    await centre.getByRole('button', { name: 'Run Analysis' }).first().click();
    await designer.waitForURL(/console/);
    await screens.work();
  }
  await run();
  await designer.goto(screens.baseUrl + rates);

  await correct(editor, '11');
  await editor.getByText('Updated 1 record.').waitFor();
  await correct(designer, '12');
  await designer.getByText(/Test Editor has changed this record.*now 11; yours is 12/).waitFor();
  designer.on('dialog', (dialog) => void dialog.accept());

  await cell(editor, 0).getByRole('link').click();
  await editor.getByRole('heading', { name: 'History' }).waitFor();
  expect((await text(editor, '.versions > li'))[0]).toMatch(/Updated Test Editor .* Rate 10 11$/);
  await run();
  expect(await shown()).toEqual(['11', '31']);

  await designer.emulateMedia({ colorScheme: 'dark' });
  await designer.goto(`${screens.baseUrl}${rates}/recordsets`);
  await expectAccessible(designer);
  await centre.getByRole('link', { name: 'Roll back…' }).click();
  await centre.getByRole('heading', { name: 'stays out of date 1 recordset, 1 record' }).waitFor();
  await expectAccessible(designer);
  await centre.getByLabel('Also roll back what was built from it').check();
  await centre.getByRole('heading', { name: 'goes too 1 recordset, 1 record' }).waitFor();
  expect(await text(designer, '[aria-label="Records now and afterwards"] tbody tr')).toEqual([
    'Rates 2 2 1 superseded record.',
    expect.stringMatching(/^Total 1 1 Recordset \d+ is the latest again.$/),
  ]);
  await centre.getByRole('button', { name: 'Roll back 2 recordsets' }).click();
  await designer.getByText('Rolled back 2 recordsets.').waitFor();
  expect(await shown()).toEqual(['10', '30']);

  await centre.getByRole('link', { name: 'Restore…' }).click();
  await centre.getByRole('button', { name: 'Restore 2 recordsets' }).click();
  await designer.getByText('Restored 2 recordsets.').waitFor();
  expect(await shown()).toEqual(['11', '31']);
});
