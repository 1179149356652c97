import { expect, test } from 'vitest';
import { testScreens } from '../portal/screens.js';
import { expectAccessible } from '../support/browser.js';
import { tabsOn } from '../support/tabs.js';
import { choose, expectAccessibleInBothThemes } from './support.js';

const screens = await testScreens();
const { page } = await screens.browse('Designer', `/tabs/table/${await screens.load('Sales', 'Net\n1')}`);
const width = async (id: string) => (await page.locator(id).boundingBox())?.width;
const isDark = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor !== 'rgb(255, 255, 255)');

test('panes are resized by mouse and keyboard, leave room for the centre, and are remembered', async () => {
  await tabsOn(page).settled();
  const tabsEdge = page.getByRole('separator', { name: 'Width of the property tabs' });
  const repositoryEdge = page.getByRole('separator', { name: 'Width of the repository' });
  await page.mouse.move(840, 400);
  await page.mouse.down();
  await page.mouse.move(740, 400, { steps: 3 });
  await page.mouse.up();
  await repositoryEdge.press('ArrowRight');
  await page.reload();
  await tabsOn(page).settled();
  expect([await width('#repository'), await width('#tabs')]).toEqual([248, 540]);
  await expect.poll(() => tabsEdge.getAttribute('aria-valuenow')).toBe('540');
  await expectAccessibleInBothThemes(page);

  await tabsEdge.press('End');
  expect(await width('#centre')).toBe(320);
  await page.setViewportSize({ width: 1000, height: 800 });
  expect(await width('#centre')).toBe(320);
  await page.setViewportSize({ width: 1280, height: 800 });
  await tabsEdge.dblclick();
  await repositoryEdge.press('Home');
  expect([await width('#repository'), await width('#tabs')]).toEqual([160, 440]);

  await page.getByRole('button', { name: 'Repository', exact: true }).click();
  await page.reload();
  await page.getByRole('button', { name: 'Repository', exact: true, expanded: false }).waitFor();
  expect(await page.locator('#repository').isVisible()).toBe(false);
  await choose(page, 'hide the repository');
  expect(await width('#repository')).toBe(160);
});

test("a chosen theme overrides the system's, and is in force before the page has a body", async () => {
  await page.getByRole('button', { name: 'Test Designer' }).click();
  expect(await page.getByRole('radio', { name: 'System' }).isChecked()).toBe(true);
  await page.getByRole('radio', { name: 'Dark' }).check();
  expect(await isDark()).toBe(true);
  await expectAccessible(page);

  await page.addInitScript(() => {
    new MutationObserver((_changes, observer) => {
      if (!document.body) return;
      sessionStorage.firstTheme = document.documentElement.dataset.theme;
      observer.disconnect();
    }).observe(document, { childList: true, subtree: true });
  });
  await page.reload();
  expect([await page.evaluate(() => sessionStorage.firstTheme), await isDark()]).toEqual(['dark', true]);

  await page.emulateMedia({ colorScheme: 'dark' });
  await choose(page, 'light theme');
  expect(await isDark()).toBe(false);
  await choose(page, 'system theme');
  expect(await isDark()).toBe(true);
});
