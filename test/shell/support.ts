import type { Page } from 'playwright-core';
import { expectAccessible } from '../support/browser.js';

export async function expectAccessibleInBothThemes(page: Page) {
  for (const colorScheme of ['dark', 'light'] as const) {
    await page.emulateMedia({ colorScheme, reducedMotion: 'reduce' });
    await expectAccessible(page);
  }
}

/** Types into Ctrl-K and presses Enter, without waiting for the results. */
export async function choose(page: Page, text: string) {
  await page.keyboard.press('Control+k');
  await page.keyboard.type(`${text}\n`);
  await page.locator('#palette').waitFor({ state: 'hidden' });
}
