import { expect } from 'vitest';
import { testScreens, words } from '../portal/screens.js';
import { testEngine } from '../support/engine.js';
import { HTMX } from '../support/portal.js';

/** A portal, with an Editor signed in, and the services on the same database. */
export async function testViews() {
  const screens = await testScreens();
  const engine = await testEngine(screens);
  const editor = await screens.signIn('Editor');
  const addressOf = async (table: string, view: string) =>
    `/views/${(await engine.table(table)).views.find(({ name }) => name === view)?.id}`;

  async function open(address: string) {
    const { status, text } = await editor.get(address, HTMX);
    expect(status, words(text)).toBe(200);
    return text;
  }

  const show = async (table: string, view: string, query = '') => open((await addressOf(table, view)) + query);
  const download = async (address: string) =>
    JSON.parse((await editor.get(`${address.replace(/\?|$/, '/download?')}&format=json`)).text);
  return { ...screens, engine, editor, addressOf, open, show, download };
}

/** Each row of a pivot's body and then its totals, with the words and the address of each cell. */
export function pivotRows(html: string) {
  const rows = /<table class="pivot".*?<tbody>(.*?)<\/table>/s.exec(html)?.[1].match(/<tr.*?<\/tr>/gs) ?? [];
  return rows.map((row) =>
    row.match(/<t[dh].*?<\/t[dh]>/gs)!.map((cell) => ({
      text: words(cell),
      address: words(/href="([^"]*)"/.exec(cell)?.[1] ?? ''),
    })),
  );
}

export const pivotTexts = (html: string) => pivotRows(html).map((row) => row.map(({ text }) => text));

export const chartOf = (html: string) => JSON.parse(words(/data-chart="([^"]*)"/.exec(html)![1]));
