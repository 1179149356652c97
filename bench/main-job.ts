import assert from 'node:assert/strict';
import { join } from 'node:path';
import { attributes, PLAIN_COLUMNS } from './data.js';
import type { Harness } from './harness.js';
import type { Portal } from './portal.js';
import { best, report, timed, typical } from './timing.js';

const RUNS = [
  {
    work: 'Look-up',
    table: {
      name: 'Priced',
      pipes: [
        { name: 'in', from: 'Sales' },
        { name: 'product', from: 'Products', type: 'lookup', index: { Code: 'in.Code' } },
      ],
      attributes: attributes(
        ['Invoice', 'string', 'in.Invoice'],
        ['Day', 'date', 'in.Day'],
        ['Label', 'string', 'product.Label'],
        ['Net', 'decimal', 'in.Qty * in.Price'],
        ['Result', 'decimal', '_out.Net * (1 + product.Tax)', 2],
      ),
    },
    sql: 'select invoice, day, label, qty * price as net, round(qty * price * (1 + tax), 2) as result from sales left join products using (code)',
  },
  {
    work: 'Merge',
    table: {
      name: 'Matched',
      type: 'merge',
      pipes: [
        { name: 'sale', from: 'Sales', group: ['Invoice'] },
        { name: 'receipt', from: 'Receipts', group: ['Invoice'] },
      ],
      attributes: attributes(
        ['Invoice', 'string', '_key[1]'],
        ['Account', 'string', 'min(sale.Account)'],
        ['Billed', 'decimal', 'sum(sale.Price)'],
        ['Paid', 'decimal', 'sum(receipt.Paid)'],
        ['Result', 'decimal', '_out.Billed - _out.Paid'],
      ),
    },
    sql: `select invoice, account, billed, paid, coalesce(billed, 0) - coalesce(paid, 0) as result
      from (select invoice, min(account) as account, sum(price) as billed from sales group by 1) s
      full join (select invoice, sum(paid) as paid from receipts group by 1) r using (invoice)`,
  },
];

/** Loading, running, paging and rolling back, on the command line and in the portal. */
export async function mainJob(harness: Harness): Promise<void> {
  const { millrace } = harness;
  const copy = await harness.measure(
    () =>
      millrace.psql(`create table baseline (${PLAIN_COLUMNS.Sales})`, `\\copy baseline from 'Sales.csv' csv header`),
    () => millrace.pool.query('drop table if exists baseline'),
  );
  let loads = 0;
  const load = { work: 'Load, inferring the types', baseline: copy, target: { ratio: 2 } };
  const milliseconds = await harness.command(() => ['import', 'Sales.csv', '--table', `Load ${++loads}`]);
  report({
    ...load,
    through: 'command line',
    milliseconds,
    note: `Node at most ${(await millrace.peakMegabytes()).toFixed(0)} MB`,
  });

  await millrace.apply(RUNS.map(({ table }) => table));
  const baselines: number[] = [];
  for (const { work, table, sql } of RUNS) {
    const baseline = await harness.plain(sql);
    baselines.push(baseline);
    report({
      work,
      through: 'command line',
      milliseconds: await harness.command(() => ['run', table.name]),
      baseline,
      target: { ratio: 1.3 },
    });
    await requireSameTotal(harness, table.name);
  }
  const rollback = { work: 'Roll back', target: { milliseconds: 100 } };
  report({
    ...rollback,
    through: 'command line',
    milliseconds: Math.max(0, await harness.command(() => ['rollback', 'Priced', '--last', '1'])),
  });

  await millrace.withPortal(async (portal) => {
    const upload = async (): Promise<string> => {
      const card = await portal.upload('/import', join(millrace.folder, 'Sales.csv'), `Load ${++loads}.csv`);
      const choices = { table: 'new', name: `Load ${loads}`, action: 'import' };
      return portal.post(`/import/uploads/${/id="upload-(\d+)"/.exec(card)?.[1]}`, choices);
    };
    report({ ...load, through: 'portal', milliseconds: await harness.job(upload), note: 'With the upload' });
    for (const [position, { work, table }] of RUNS.entries()) {
      report({
        work,
        through: 'portal',
        milliseconds: await harness.run(portal, table.name),
        baseline: baselines[position],
        target: { ratio: 1.3 },
      });
    }
    await pages(harness, portal);
    report({
      ...rollback,
      through: 'portal',
      milliseconds: await best(harness.tries, () => rollBack(harness, portal, 'Priced')),
    });
  });
}

/** The table's Result must add up to what the baseline's does. */
export async function requireSameTotal({ millrace }: Harness, from: string): Promise<void> {
  await millrace.apply([
    {
      name: 'Check',
      type: 'aggregate',
      pipes: [{ from }],
      attributes: attributes(['Total', 'decimal', 'sum(in.Result)']),
    },
  ]);
  await millrace.command('run', 'Check');
  const [{ Total }] = JSON.parse(await millrace.command('export', 'Check', '--format', 'json')) as [{ Total: string }];
  assert.equal(
    await millrace.value(`select sum(result) = ${Total} from baseline`),
    'true',
    `${from} differs from plain SQL`,
  );
}

async function pages(harness: Harness, portal: Portal): Promise<void> {
  const { millrace } = harness;
  await harness.settle();
  await millrace.psql(
    'create table paged as select row_number() over () as id, * from sales',
    'create index on paged (id)',
    'analyze paged',
  );
  const path = `/tables/${await millrace.tableId('Sales')}`;
  for (const [work, query, order] of [
    ['First grid page, with its total', '', 'asc'],
    ['Last grid page, with its total', '?page=last', 'desc'],
  ] as const) {
    const baseline = await typical(() => millrace.pool.query(`select * from paged order by id ${order} limit 100`));
    report({
      work,
      through: 'portal',
      milliseconds: await typical(() => portal.get(path + query)),
      baseline,
      target: { milliseconds: 15 },
    });
  }
}

async function rollBack({ millrace }: Harness, portal: Portal, table: string): Promise<number> {
  const path = `/tables/${await millrace.tableId(table)}/rollback`;
  const previewed = /name="previewed" value="(.+?)"/.exec(await portal.get(path))?.[1] ?? '';
  return timed(() => portal.post(path, { previewed }));
}
