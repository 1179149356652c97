import type { Page } from 'playwright-core';
import { tabsOn } from '../support/tabs.js';

/** The steps of a change that loses values, for a page whose table's tab is open. A worker must be running. */
export function publishingOn(page: Page) {
  const { tab, set, press, heading, settled } = tabsOn(page);
  const published = () => tab.getByText('Published', { exact: true }).waitFor();

  async function openAttribute(name: string) {
    await settled();
    await tab.locator('.list-name').getByRole('link', { name, exact: true }).click();
    await heading(name);
  }

  /** Leaves the attribute's tab open, as the steps after it need. */
  async function rename(from: string, to: string) {
    await openAttribute(from);
    await set({ Name: to });
    await press('Apply');
    await heading(to);
  }

  /** Gives the warning's words. */
  async function narrow(values: Record<string, string>) {
    await set(values);
    await press('Apply');
    return (await tab.getByRole('alert').filter({ hasText: 'Not saved yet' }).innerText()).replace(/\s+/g, ' ');
  }

  const restoreButton = tab.getByRole('button', { name: /^Restore the old values/ });

  async function confirm() {
    await tab.getByRole('checkbox', { name: /^I understand/ }).press('Space');
    await press('Apply');
    await restoreButton.waitFor();
    await published();
  }

  async function restore() {
    await restoreButton.press('Enter');
    await restoreButton.waitFor({ state: 'detached' });
    await published();
  }

  return { openAttribute, rename, narrow, confirm, restore };
}
