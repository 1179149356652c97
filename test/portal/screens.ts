import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import type { RoleName } from '../../src/access/roles.js';
import { ImportsService } from '../../src/import/imports.service.js';
import { ModelFileService } from '../../src/model-file/model-file.service.js';
import { SETTINGS } from '../../src/platform/settings.js';
import { JobsService } from '../../src/worker/jobs.service.js';
import { launchBrowser } from '../support/browser.js';
import { signInOn, testPortal } from '../support/portal.js';

export const HOSTILE = '<script>alert("x")</script>';

/** A portal whose queued work waits until a test calls `work`. */
export async function testScreens() {
  const portal = await testPortal();
  const { app, pool, context } = portal;
  const { dataDir } = app.get(SETTINGS);
  const jobs = app.get(JobsService);
  const imports = app.get(ImportsService);
  const modelFile = app.get(ModelFileService);
  const rows = async (text: string, ...values: unknown[]) => (await pool.query(text, values)).rows;
  const idOf = async (name: string): Promise<number> =>
    (await rows('select id from millrace."table" where name = $1', name))[0]?.id;
  const apply = (...tables: object[]) =>
    modelFile.apply(context, JSON.stringify({ millrace: 1, tables }), 'model.yaml');

  /** Imports as the command line does, and gives the table's id. */
  async function load(tableName: string, text: string, append = false) {
    const path = join(dataDir, 'file.csv');
    writeFileSync(path, text);
    await imports.import(context, { path, fileName: 'file.csv', tableName, append, options: {} });
    return idOf(tableName);
  }

  async function work() {
    for (const { id } of await rows("select id from millrace.activity where status = 'queued' order by id")) {
      await jobs.activity(id, new AbortController().signal);
    }
  }

  async function browse(role: RoleName, path: string) {
    const page = await (await launchBrowser()).newPage({ viewport: { width: 1280, height: 800 } });
    await page.goto(portal.baseUrl + path);
    await signInOn(page, await portal.addUser(role));
    return { page, centre: page.locator('#centre') };
  }

  return { ...portal, dataDir: dataDir as string, rows, idOf, apply, load, work, browse };
}

function unescaped(html: string) {
  const named: Record<string, string> = { lt: '<', gt: '>', quot: '"', amp: '&' };
  return html.replace(/&(?:#x(\w+)|(lt|gt|quot|amp));/g, (_all, code, name) =>
    code ? String.fromCodePoint(parseInt(code, 16)) : named[name]!,
  );
}

/** What a reader sees of some HTML. */
export function words(html: string) {
  return unescaped(html.replace(/<[^>]*>/g, ' '))
    .replace(/\s+/g, ' ')
    .trim();
}

/** The words in each cell of the first table's body. */
export function cells(html: string) {
  const body = /<tbody>(.*?)<\/tbody>/s.exec(html)?.[1] ?? '';
  return [...body.matchAll(/<tr.*?<\/tr>/gs)].map(([row]) =>
    [...row.matchAll(/<t[dh].*?<\/t[dh]>/gs)].map(([cell]) => words(cell)),
  );
}

/** The address of the link whose label or words begin with `name`. */
export function link(html: string, name: string) {
  const found = html
    .match(/<a .*?<\/a>/gs)
    ?.find((each) => each.includes(`aria-label="${name}`) || words(each).startsWith(name));
  expect(found, `A link "${name}"`).toBeDefined();
  const address = /href="([^"]*)"/.exec(found!)?.[1];
  return address === undefined ? '' : unescaped(address);
}

export function numbered(count: number, line: (n: number) => string | number = (n) => n) {
  return Array.from({ length: count }, (_, index) => line(index + 1)).join('\n');
}
