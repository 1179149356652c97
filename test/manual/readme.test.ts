import { expect, test } from 'vitest';
import { DemoService } from '../../src/demo/demo.service.js';
import { testScreens } from '../portal/screens.js';
import { tabsOn } from '../support/tabs.js';
import { savePicture } from './pictures.js';

// With SCREENSHOTS=1 it also makes the README's picture again. The demo needs a portal with no tables.

const { app, context, browse } = await testScreens();

test('the demo shows its exceptions beside an expression and its preview', async () => {
  await app.get(DemoService).install(context);
  const { page, centre } = await browse('Designer', '/');
  await page.setViewportSize({ width: 1440, height: 900 });
  const tabs = tabsOn(page);
  const open = (name: string) => page.locator('#repository').getByRole('link', { name, exact: true }).click();

  await open('Reconciliation');
  await centre.getByRole('button', { name: 'Properties' }).click();
  await tabs.tab.getByRole('link', { name: 'Status', exact: true }).click();
  await tabs.heading('Status');
  await open('Exceptions');
  await centre.getByText('£4,885.13').waitFor();
  await tabs.tab.getByRole('cell', { name: 'Matched', exact: true }).first().waitFor();
  expect(await centre.locator('.data-grid tbody tr').count()).toBe(7);
  await savePicture(page, 'docs/screenshot.png');
});
