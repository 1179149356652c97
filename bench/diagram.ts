import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { chromium, type Page } from 'playwright-core';
import { attributes, type Computed } from './data.js';
import type { Harness } from './harness.js';
import { best, report, timed, typical } from './timing.js';

const TABLES = 1000;
const SHOWN = 100;
/** The tables stand in columns of ten. Each reads one of the column before, and every third also looks up another. */
const COLUMN = 10;

/** A diagram of 100 nodes, in a model of 1,000 tables of ten attributes each. */
export async function diagram({ millrace, tries }: Harness): Promise<void> {
  const tables = Array.from({ length: TABLES }, (_, at) => tableAt(at));
  const shown = tables.slice(0, SHOWN).map(({ name }) => name);
  const file = { millrace: 1, tables, analysisModels: [{ name: 'Hundred', tables: shown }] };
  await writeFile(join(millrace.folder, 'diagram.json'), JSON.stringify(file));
  await millrace.command('apply', 'diagram.json');
  await millrace.command('run', `Node ${SHOWN - 1}`);
  const id = await millrace.value("select id from millrace.analysis_model where name = 'Hundred'");
  const [address, firstId] = [`/analysis-models/${id}`, await millrace.tableId('Node 0')];
  const { findChromium } = (await import(new URL('../../scripts/chromium.js', import.meta.url).href)) as {
    findChromium: () => string | undefined;
  };
  await millrace.withPortal(async (portal) => {
    const browser = await chromium.launch({
      executablePath: findChromium(),
      args: ['--disable-background-networking'],
    });
    try {
      const open = async (): Promise<number> => {
        const page = await browser.newPage({ viewport: { width: 1280, height: 800 } });
        await page.context().addCookies([portal.sessionCookie]);
        await page.goto(portal.sessionCookie.url);
        const link = page.locator(`#repository a[href="${address}"]`);
        await link.waitFor({ state: 'attached' });
        return timed(() => link.dispatchEvent('click').then(() => drawn(page))).finally(() => page.close());
      };
      const target = { milliseconds: 1000 };
      const note = "From the click to the paint, with the canvas's scripts not yet fetched";
      report({
        work: 'A diagram of 100 nodes among 1,000 tables, the first time',
        through: 'portal',
        milliseconds: await open(),
        target,
        note,
      });
      report({ work: 'That diagram again', through: 'portal', milliseconds: await best(tries, open), target, note });
    } finally {
      await browser.close();
    }
    const state = await typical(() => portal.fragment(`${address}/graph`), 30);
    report({ work: "That diagram's live state", through: 'portal', milliseconds: state });
    let x = 0;
    const drag = await typical(
      () => portal.post(`/diagrams/${id}/positions`, { moved: `${firstId}:${(x += 8)}:0` }),
      30,
    );
    report({ work: 'Storing a drag on it', through: 'portal', milliseconds: drag });
  });
}

function tableAt(at: number): { name: string; pipes: object[]; attributes: object[] } {
  const column = Math.floor((at % SHOWN) / COLUMN);
  const before = (columns: number, shift: number): string =>
    `Node ${at - (at % COLUMN) - columns * COLUMN + ((at + shift) % COLUMN)}`;
  const lookup = { name: 'other', from: before(Math.min(column, 2), 3), type: 'lookup', index: { Qty: 'in.Qty' } };
  const main = column === 0 ? { from: 'Sales', maxPerGroup: 10 } : { from: before(1, at % 2) };
  return {
    name: `Node ${at}`,
    pipes: [main, ...(column > 0 && at % 3 === 0 ? [lookup] : [])],
    attributes: attributes(
      ['Qty', 'integer', 'in.Qty'],
      ...Array.from({ length: 9 }, (_, extra): Computed => [`A${extra}`, 'decimal', `_out.Qty * ${extra} + 0.5`]),
    ),
  };
}

async function drawn(page: Page): Promise<void> {
  await page.evaluate(`new Promise((painted) => {
    const look = () =>
      document.querySelectorAll('.diagram-node').length === ${SHOWN} ? setTimeout(painted) : requestAnimationFrame(look);
    requestAnimationFrame(look);
  })`);
}
