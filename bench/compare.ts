import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { PLAIN_COLUMNS } from './data.js';
import type { Harness } from './harness.js';
import { report, typical } from './timing.js';

const TABLE = 'Compared';
const COLUMNS = ['account', 'code', 'day', 'qty', 'price', 'note'];
const of = (side: string): string => COLUMNS.map((name) => `${side}.${name}`).join(', ');

const FULL_JOIN = `select coalesce(a.invoice, b.invoice) as invoice, ${COLUMNS.map((name) => `b.${name} as ${name}_before, a.${name} as ${name}_after`).join(', ')}
  from sales b full join sales_later a on a.invoice = b.invoice
  where a.invoice is null or b.invoice is null or (${of('b')}) is distinct from (${of('a')})`;

/** Two imports of the large input. In the second, one record in a hundred has another key, and one another value. */
export async function compare(harness: Harness): Promise<void> {
  const { millrace } = harness;
  const lines = (await readFile(join(millrace.folder, 'Sales.csv'), 'utf8')).trimEnd().split('\n');
  const later = lines.map((line, at) =>
    at % 100 === 1 ? `X${line}` : at % 100 === 2 ? line.replace(',K', ',L') : line,
  );
  await writeFile(join(millrace.folder, 'Later.csv'), `${later.join('\n')}\n`);
  await millrace.command('import', 'Sales.csv', '--table', TABLE);
  const between = new Date().toISOString();
  await millrace.command('import', 'Later.csv', '--table', TABLE);
  await millrace.psql(
    `create table sales_later (${PLAIN_COLUMNS.Sales})`,
    `\\copy sales_later from 'Later.csv' csv header`,
    'vacuum analyze sales_later',
  );
  const against = { baseline: await harness.plain(FULL_JOIN), target: { ratio: 1.2 } };

  const command = ['compare', TABLE, '--key', 'Invoice', '--output', 'Changes.json'];
  const milliseconds = await harness.command(() => command);
  report({ work: 'Compare, writing every difference', through: 'command line', milliseconds, ...against });
  const found = JSON.parse(await readFile(join(millrace.folder, 'Changes.json'), 'utf8')) as Record<string, unknown[]>;
  const [count, expected] = [Object.values(found).flat().length, await millrace.value('select count(*) from baseline')];
  if (String(count) !== expected) throw new Error(`Millrace found ${count} differences, and the full join ${expected}`);

  const id = await millrace.tableId(TABLE);
  const address = `/tables/${id}/compare?key=Invoice`;
  await millrace.withPortal(async (portal) => {
    await harness.settle();
    // A result is remembered until the table is written to.
    const forget = (): Promise<unknown> =>
      millrace.pool.query(`update millrace.stored_table set data_version = data_version + 1 where id = ${id}`);
    const first = await harness.measure(() => portal.fragment(address), forget);
    report({ work: 'Compare, with totals, causes and a page', through: 'portal', milliseconds: first, ...against });
    const next = await typical(() => portal.fragment(`${address}&offset=100`));
    report({ work: 'Its next page', through: 'portal', milliseconds: next });
    const past = await typical(() => portal.fragment(`/tables/${id}?asOf=${between}`));
    report({ work: 'A grid page as of a moment', through: 'portal', milliseconds: past, target: { milliseconds: 15 } });
  });
}
