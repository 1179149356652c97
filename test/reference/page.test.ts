import { expect, test } from 'vitest';
import { FUNCTIONS } from '../../src/expression/functions/table.js';
import { expectAccessible, launchBrowser } from '../support/browser.js';
import { signInOn, testPortal } from '../support/portal.js';

const portal = await testPortal();
const browser = await launchBrowser();

test('every function has an anchor, and a search stays text', async () => {
  const viewer = await portal.signIn('Viewer');
  const { text } = await viewer.get('/functions');
  for (const { name } of FUNCTIONS) expect(text).toContain(`<article id="${name}">`);
  expect((await viewer.get('/functions?q=<b>x')).text).toContain('No function matches “&lt;b&gt;x”');
});

test('a link lands on its function, and an Excel name finds its match', async () => {
  const page = await browser.newPage({ viewport: { width: 1280, height: 800 } });
  await page.goto(`${portal.baseUrl}/sign-in`);
  await signInOn(page, await portal.addUser('Viewer'));
  await page.goto(`${portal.baseUrl}/functions#toString`);
  await expect.poll(async () => (await page.locator('#toString').boundingBox())?.y).toBeLessThan(400);
  await expectAccessible(page);

  await page.getByLabel('Search the functions').fill('edate');
  await expect.poll(() => page.locator('article').count()).toBe(1);
  await page.reload();
  expect(await page.locator('article h3').allInnerTexts()).toEqual(['dateAdd(date, unit, count)']);
});
