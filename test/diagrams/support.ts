import type { Page } from 'playwright-core';

export const CUSTOMERS = {
  name: 'Customers',
  defaultDataRange: 'all',
  attributes: [
    { name: 'Id', type: 'integer', primaryKey: true },
    { name: 'Name', displayName: true },
    { name: 'Town', displayName: true },
  ],
};

export const ORDERS = {
  name: 'Orders',
  defaultDataRange: 'all',
  attributes: [
    { name: 'Number', type: 'integer', primaryKey: true },
    { name: 'Customer', type: 'integer' },
    { name: 'Note' },
  ],
  relationships: [{ name: 'Buyer', foreignKey: 'Customer', refersTo: 'Customers', key: 'Id' }],
};

/** Works a diagram as a person does. */
export function canvasOn(page: Page) {
  const node = (name: string) => page.locator('.diagram-node').and(page.getByLabel(new RegExp(`^${name},`)));
  const dialog = page.getByRole('dialog');

  async function drag(from: ReturnType<typeof node>, to: ReturnType<typeof node>, position?: { x: number; y: number }) {
    await from.hover();
    await page.mouse.down();
    await to.hover({ position });
    await page.mouse.up();
  }

  async function press(name: string, button: string) {
    await node(name).hover();
    await node(name).getByRole('button', { name: button }).click();
  }

  /** Answers the dialog that asks for a new table's name. */
  async function name(text: string) {
    await dialog.getByLabel('Name').fill(text);
    await page.keyboard.press('Enter');
    await node(text).and(page.locator(':focus')).waitFor();
  }

  const port = (table: string) => node(table).locator('.diagram-port');
  return { node, dialog, drag, press, name, port, stage: page.getByRole('application', { name: 'Diagram' }) };
}
