import { expect, test } from 'vitest';
import { ModelFileService } from '../../src/model-file/model-file.service.js';
import { HOSTILE, testScreens } from '../portal/screens.js';
import { expectAccessible } from '../support/browser.js';

const { app, context, baseUrl, browse, idOf, work, rows } = await testScreens();
const modelFile = app.get(ModelFileService);
const csv = (name: string, text: string) => ({ name, mimeType: 'text/csv', buffer: Buffer.from(text) });

test('files are uploaded, previewed, made into a table, read, and decided about after a rollback', async () => {
  const fileCollectors = [{ name: 'Statements', sourceType: 'managedFile', tag: 'bank' }];
  await modelFile.apply(context, JSON.stringify({ millrace: 1, fileCollectors }), 'model.json');
  const id = await idOf('Statements');
  const { page, centre } = await browse('Designer', '/managed-files');
  await page.waitForLoadState();
  const button = (name: string) => centre.getByRole('button', { name, exact: true });
  await centre
    .locator('[type="file"]')
    .setInputFiles([
      csv('may.csv', `Day,Payee,Amount\n03/05/2026,${HOSTILE.replaceAll('"', '')},12.50\n04/05/2026,,7\n`),
      csv('june.csv', 'Day,Payee,Amount\n13/06/2026,Rent,800\n'),
    ]);
  await centre.getByRole('link', { name: 'june.csv' }).waitFor();
  await expectAccessible(page);

  await page.goto(`${baseUrl}/collectors/${id}`);
  await centre.getByRole('button', { name: /Day first/ }).waitFor();
  await expectAccessible(page);
  await centre.getByRole('button', { name: /Day first/ }).click();
  await centre.getByRole('cell', { name: '<script>alert(x)</script>' }).waitFor();
  await button('Properties').click();
  await page.locator('#tabs').getByLabel('Tag').waitFor();
  await expectAccessible(page);
  await centre.getByLabel('Table name').fill('Moves');
  await button('Make its table').click();
  await centre.getByRole('heading', { name: 'Moves', exact: true }).waitFor();

  const run = async () => {
    await page.goto(`${baseUrl}/collectors/${id}/ledger`);
    await button('Run Analysis').click();
    await page.waitForURL(/console/);
    await work();
  };
  await run();
  await centre.getByText('june.csv').first().waitFor();
  await page.goto(`${baseUrl}/tables/${await idOf('Moves')}/rollback?last=1`);
  await centre.getByRole('button', { name: /^Roll back 1/ }).click();
  await page.waitForURL(/recordsets/);
  await page.goto(`${baseUrl}/collectors/${id}/ledger`);
  await centre.getByText('has left 2 files held').waitFor();
  await page.emulateMedia({ colorScheme: 'dark' });
  await expectAccessible(page);
  await centre
    .getByLabel('Replace june.csv')
    .setInputFiles(csv('fixed.csv', 'Day,Payee,Amount\n13/06/2026,Rent,850\n'));
  await centre.getByRole('cell', { name: 'To be replaced' }).waitFor();
  await centre.getByLabel('Choose may.csv').check();
  await button('Reject').click();
  await centre.getByRole('cell', { name: 'Rejected' }).waitFor();
  await run();
  expect(await rows(`select records::integer from millrace.recordset where status = 'complete'`)).toEqual([
    { records: 1 },
  ]);
  await page.goto(`${baseUrl}/collectors/${id}/ledger?q=JUNE&state=replaced`);
  expect(await centre.locator('tbody tr').count()).toBe(1);
});
