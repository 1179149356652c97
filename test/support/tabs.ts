import type { Page } from 'playwright-core';

/** Works the property tabs as a person does, by their labels. */
export function tabsOn(page: Page) {
  const tab = page.locator('.tab-panel:not([hidden])');
  const settled = () => page.locator('.tab-panel:not([hidden], [aria-busy]) form').waitFor();
  const heading = (name: string) => tab.getByRole('heading', { name, exact: true }).waitFor();
  const field = (label: string) => tab.getByLabel(label, { exact: true }).filter({ visible: true }).last();

  async function press(name: string) {
    await settled();
    await tab.getByRole('button', { name, exact: true }).click();
  }

  async function set(values: Record<string, string | boolean>) {
    for (const [label, value] of Object.entries(values)) {
      await settled();
      const control = field(label);
      if (typeof value === 'boolean') await control.setChecked(value);
      else if ((await control.evaluate((element) => element.tagName)) === 'SELECT')
        await control.selectOption({ label: value });
      else await control.fill(value);
    }
  }

  /** Adds a child to the open table, and comes back to the table. */
  async function add(
    type: 'attribute' | 'pipe',
    table: string,
    values: Record<string, string | boolean>,
    more?: () => Promise<void>,
  ) {
    await press(`New ${type}`);
    await heading(`New ${type}`);
    await set(values);
    await more?.();
    await press('OK');
    await heading(table);
  }

  return { tab, settled, heading, field, press, set, add };
}
