import { setTimeout as sleep } from 'node:timers/promises';
import { formatCount } from '../src/platform/wording.js';
import type { Harness } from './harness.js';
import type { Portal } from './portal.js';
import { report, timed, typical } from './timing.js';

const PAGE_MS = 15;
const [CLIENTS, PAGES_EACH, PAGES_A_SECOND] = [16, 100, 400];
const LATER_PAGES = 60;
const WARM_UP_PAGES = 100;
const BARE = 'select * from grid_sales';

interface Question {
  readonly name: string;
  /** From the ids of Sales' attributes. */
  readonly query: (ids: Readonly<Record<string, number>>) => string;
  readonly bare: string;
}

const QUESTIONS: readonly Question[] = [
  { name: 'Sorted by a Decimal', query: ({ Price }) => `sort=${Price}`, bare: 'order by price, id' },
  {
    name: 'Sorted by text, descending',
    query: ({ Account }) => `sort=-${Account}`,
    bare: 'order by account collate "und-x-icu" desc nulls last, id',
  },
  {
    name: 'Filtered to a few',
    query: ({ Account }) => `f.${Account}=%3DK77`,
    bare: `where account = 'K77' order by id`,
  },
  { name: 'Filtered to a third', query: ({ Qty }) => `f.${Qty}=%3E20`, bare: 'where qty > 20 order by id' },
  {
    name: 'Filtered by part of a text, and sorted',
    query: ({ Note, Day }) => `f.${Note}=Order+12&sort=${Day}`,
    bare: `where note collate "und-x-icu" ilike '%Order 12%' order by day, id`,
  },
];

/** Pages, sorts, filters and downloads of Sales, which has no Indexed attribute. */
export async function grid(harness: Harness): Promise<void> {
  const { millrace, rows, tries } = harness;
  await millrace.psql(
    'create table grid_sales as select row_number() over () as id, * from sales',
    'create unique index on grid_sales (id)',
    'vacuum analyze grid_sales',
  );
  await millrace.command('config', 'tableDownloadLimit', String(rows));
  const tableId = await millrace.tableId('Sales');
  const path = `/tables/${tableId}`;
  const ids = JSON.parse(
    await millrace.value(`select json_object_agg(name, id)::text from millrace.attribute where table_id = ${tableId}`),
  ) as Record<string, number>;

  // A portal remembers results, so each try at a first page has a new one.
  const firsts = QUESTIONS.map(() => Infinity);
  for (let done = 0; done < tries; done++) {
    await millrace.withPortal(async (portal) => {
      await harness.settle();
      for (let page = 0; page < WARM_UP_PAGES; page++) await portal.fragment(`${path}?sort=-${ids.Qty}&f.${ids.Qty}=1`);
      for (const [at, { query }] of QUESTIONS.entries()) {
        await untilIdle(harness);
        firsts[at] = Math.min(firsts[at] ?? Infinity, await timed(() => portal.fragment(`${path}?${query(ids)}`)));
      }
    });
  }
  await millrace.withPortal(async (portal) => {
    await reportPlainPages(harness, portal, path);
    for (const [at, question] of QUESTIONS.entries())
      await reportQuestion(harness, portal, question, `${path}?${question.query(ids)}`, firsts[at] ?? NaN);
    await untilIdle(harness);
    await reportManyClients(harness, portal, path);
    await reportDownloads(harness, portal, path);
  });
  await millrace.psql('drop table grid_sales');
}

/** Until nothing is being read ahead. */
async function untilIdle({ millrace }: Harness): Promise<void> {
  const busy = `select count(*) from pg_stat_activity where state = 'active' and query ~ 'millrace_data' and pid <> pg_backend_pid()`;
  while ((await millrace.value(busy)) !== '0') await sleep(20);
}

async function reportPlainPages({ millrace }: Harness, portal: Portal, path: string): Promise<void> {
  for (const [name, query, order] of [
    ['The first page, with its total', '', 'asc'],
    ['The last page, with its total', '?page=last', 'desc'],
  ] as const) {
    report({
      work: name,
      through: 'portal',
      milliseconds: await typical(() => portal.fragment(path + query)),
      baseline: await typical(() => millrace.pool.query(`${BARE} order by id ${order} limit 100`)),
      target: { milliseconds: PAGE_MS },
    });
  }
}

async function reportQuestion(
  harness: Harness,
  portal: Portal,
  { name, bare }: Question,
  address: string,
  first: number,
): Promise<void> {
  await untilIdle(harness);
  const baseline = await harness.measure(() => harness.millrace.pool.query(`${BARE} ${bare} limit 100`));
  const [through, target] = ['portal', { milliseconds: PAGE_MS }] as const;
  report({
    work: `${name}: the first page`,
    through,
    milliseconds: first,
    baseline,
    target: { milliseconds: baseline + PAGE_MS },
  });
  report({
    work: `${name}: the same again`,
    through,
    milliseconds: await typical(() => portal.fragment(address)),
    target,
  });
  const times = (await walk(portal, address))
    .slice(1)
    .map(({ milliseconds }) => milliseconds)
    .sort((a, b) => a - b);
  if (times.length === 0) return;
  report({
    work: `${name}: later pages`,
    through,
    milliseconds: times[Math.floor(times.length / 2)] ?? NaN,
    target,
    note: `The slowest of ${times.length}, with no pause between them: ${times.at(-1)?.toFixed(0)} ms`,
  });
}

/** Follows Next page. */
async function walk(portal: Portal, from: string): Promise<{ address: string; milliseconds: number }[]> {
  const pages = [];
  for (let address: string | undefined = from; address && pages.length <= LATER_PAGES;) {
    const started = performance.now();
    const html: string = await portal.fragment(address);
    pages.push({ address, milliseconds: performance.now() - started });
    address = /title="Next page" href="([^"]+)"/.exec(html)?.[1]?.replaceAll('&#x3D;', '=').replaceAll('&amp;', '&');
  }
  return pages;
}

async function reportManyClients(harness: Harness, portal: Portal, path: string): Promise<void> {
  const pages = await walk(portal, path);
  const client = async (_: unknown, first: number): Promise<void> => {
    for (let done = 0; done < PAGES_EACH; done++)
      await portal.receive(pages[(first + done) % pages.length]?.address ?? path);
  };
  const each =
    (await harness.measure(() => Promise.all(Array.from({ length: CLIENTS }, client)))) / (CLIENTS * PAGES_EACH);
  report({
    work: `Time for each page, with ${CLIENTS} clients`,
    through: 'portal',
    milliseconds: each,
    target: { milliseconds: 1000 / PAGES_A_SECOND },
    note: `${formatCount(Math.round(1000 / each))} pages a second`,
  });
}

async function reportDownloads(harness: Harness, portal: Portal, path: string): Promise<void> {
  const { millrace, rows } = harness;
  const baseline = await harness.measure(() => millrace.psql(`\\copy grid_sales to 'copied.csv' csv header`));
  const download = async (): Promise<void> => {
    const response = await portal.stream(`${path}/download`);
    let bytes = 0;
    for await (const chunk of response.body as AsyncIterable<Uint8Array>) bytes += chunk.length;
    if (!response.ok || bytes < rows) throw new Error(`The download gave ${response.status} and ${bytes} bytes`);
  };
  const [work, target] = ['Every record as CSV', { ratio: 2 }];
  report({ work, through: 'portal', milliseconds: await harness.measure(download), baseline, target });
  const milliseconds = await harness.command(() => ['export', 'Sales', '--output', 'exported.csv']);
  report({
    work,
    through: 'command line',
    milliseconds,
    baseline,
    target,
    note: `${Math.round(await millrace.peakMegabytes())} MB in Node`,
  });
}
