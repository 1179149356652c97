import axe from 'axe-core';
import { chromium, type Locator, type Page } from 'playwright-core';
import { expect } from 'vitest';
import { findChromium } from '../../scripts/chromium.js';
import { afterFile } from './clean-up.js';

/** Keep the browser off the network, except for the pages under test. */
const FLAGS = [
  '--disable-gpu',
  '--disable-quic',
  '--no-first-run',
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
];

/** The machine's Chromium, headless, closed after the test file. */
export async function launchBrowser() {
  const executablePath = findChromium();
  if (!executablePath) throw new Error('Chromium was not found. "npm test" installs it, or set CHROMIUM_PATH.');
  const browser = await chromium.launch({ executablePath, args: FLAGS });
  afterFile(() => browser.close());
  return browser;
}

/** Clicks a link and waits for its screen, where nothing on that tells it from the one that it replaces. */
export async function follow(page: Page, link: Locator) {
  const before = await page.locator('#centre > *').first().elementHandle();
  await link.click();
  await before!.waitForElementState('hidden');
}

/** Expects axe to find nothing wrong with the page as it stands. */
export async function expectAccessible(page: Page) {
  // The content security policy would block a script tag.
  await page.evaluate(axe.source);
  // Just after a change of theme, a colour in transition is still the old theme's.
  const { violations } = await page.evaluate<axe.AxeResults>(`{
    for (const each of document.getAnimations()) if (each instanceof CSSTransition) each.finish();
    axe.run();
  }`);
  const problems = violations.flatMap(({ id, nodes }) =>
    nodes.map(({ target, failureSummary }) => `${id} at ${target.join(' ')}: ${failureSummary}`),
  );
  expect(problems, `Accessibility of ${page.url()}`).toEqual([]);
}
