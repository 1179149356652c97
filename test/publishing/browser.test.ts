import { expect, test } from 'vitest';
import { changing } from '../changes/support.js';
import { expectAccessible, launchBrowser } from '../support/browser.js';
import { testEngine } from '../support/engine.js';
import { signInOn, testPortal } from '../support/portal.js';
import { tabsOn } from '../support/tabs.js';
import { publishingOn } from './steps.js';

const portal = await testPortal();
const engine = await testEngine(portal);
await engine.worker();
const page = await (await launchBrowser()).newPage({ viewport: { width: 1280, height: 800 } });
await page.goto(portal.baseUrl);
await signInOn(page, await portal.addUser('Designer'));
const [{ tab, press, field, heading }, steps, dialog] = [tabsOn(page), publishingOn(page), page.getByRole('dialog')];

async function open(name: string) {
  await engine.load(name, 'Sku,Qty\na,3\nb,<b>lots</b>\n');
  await page.goto(`${portal.baseUrl}/tabs/table/${(await engine.table(name)).id}`);
  await heading(name);
}

async function shot(name: string) {
  await expectAccessible(page);
  if (process.env.SCREENSHOTS) await page.screenshot({ path: `${process.env.SCREENSHOTS}/${name}.png` });
}

test('an attribute is renamed and narrowed, with a warning, and its old values are restored', async () => {
  await open('Stock');
  await engine.apply({ name: 'Copy', pipes: [{ from: 'Stock' }], attributes: [{ name: 'N', expression: 'in.Qty' }] });
  await steps.rename('Qty', 'Held');
  expect((await engine.table('Copy')).attributes[0].expression).toBe('in.Held');
  expect(await steps.narrow({ Type: 'Integer' })).toContain(
    'would lose 1 stored value, such as "<b>lots</b>". It is used by: Copy, attribute N',
  );
  await shot('warning');
  expect(await engine.values('Stock', 'Held')).toEqual(['3', '<b>lots</b>']);
  await steps.confirm();
  await shot('old-values');
  expect(await engine.values('Stock', 'Held')).toEqual(['3', null]);
  await steps.restore();
  expect([await field('Type').inputValue(), await engine.values('Stock', 'Held')]).toEqual([
    'string',
    ['3', '<b>lots</b>'],
  ]);
});

test('a deletion shows what it loses, asks again if that has grown, and is restored', async () => {
  await open('Kit');
  const confirm = () => dialog.getByRole('button', { name: 'Delete' }).press('Enter');
  await press('Delete Qty');
  await dialog.getByText('would lose 2 stored values').waitFor();
  await changing(engine).insert('Kit', { Sku: 'c', Qty: 1 });
  await confirm();
  await dialog.getByText('would lose 3 stored values').waitFor();
  await shot('delete');
  await confirm();
  await tab.getByText('lost 3 values').waitFor();
  await page.emulateMedia({ colorScheme: 'dark' });
  await shot('table-tab');
  await steps.restore();

  await press('Delete');
  await dialog.getByText('would lose 3 stored records').waitFor();
  await confirm();
  await dialog.waitFor({ state: 'detached' });
  await page.goto(`${portal.baseUrl}/recently-deleted`);
  await shot('recently-deleted');
  await page.getByRole('button', { name: 'Restore Kit' }).press('Enter');
  await page.getByText('No deleted tables').waitFor();
  expect(await engine.values('Kit', 'Qty')).toEqual(['3', '<b>lots</b>', '1']);
});
