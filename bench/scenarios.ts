import assert from 'node:assert/strict';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { PLAIN_COLUMNS } from './data.js';
import { Harness } from './harness.js';
import type { Portal } from './portal.js';
import { CASES, type Case, type Inputs } from './scenarios-cases.js';
import { report, timed } from './timing.js';

const WANTED_KEYS = 1000;
const TARGET = { ratio: 1.2 };

/** Every other record has the same invoice, account and product, and those keys are among the ones wanted. */
const hot = (column: string, value: string): string =>
  `case when line % 2 = 0 then '${value}' else ${column} end as ${column}`;

const SHAPES = [
  {
    name: 'even',
    title: '',
    inputs: { sales: 'EvenSales', receipts: 'EvenReceipts' },
    sales: 'invoice, account, code',
    receipts: 'invoice',
  },
  {
    name: 'skewed',
    title: ', half in one key',
    inputs: { sales: 'SkewedSales', receipts: 'SkewedReceipts' },
    sales: [hot('invoice', 'N0'), hot('account', 'K0'), hot('code', 'P0')].join(),
    receipts: hot('invoice', 'N0'),
  },
];

/**
 * Each computing scenario, made by New Table and run in the portal. `ONLY=compare,skewed` picks scenarios, or one shape
 * of data, or both.
 */
export async function scenarios(harness: Harness): Promise<void> {
  const { millrace, rows } = harness;
  const only = process.env.ONLY?.split(',') ?? [];
  const known = [...CASES.map(({ scenario }) => scenario), ...SHAPES.map(({ name }) => name)];
  for (const name of only) assert(known.includes(name), `ONLY takes ${known.join(', ')}`);
  const chosen = <Item>(items: readonly Item[], nameOf: (item: Item) => string): readonly Item[] => {
    const named = items.filter((item) => only.includes(nameOf(item)));
    return named.length > 0 ? named : items;
  };
  await addInput(
    harness,
    'Tariffs',
    `select code, date '2025-01-01' + 61 * step as since, (100 + 7 * step + length(label)) * 0.01 as rate
      from products, generate_series(0, 11) step`,
  );
  await addInput(
    harness,
    'Wanted',
    `(select invoice from (select invoice, row_number() over () as line from sales) s
      where line % ${Math.max(2, Math.floor(rows / WANTED_KEYS / 2) * 2)} = 1 limit ${WANTED_KEYS - 1}) union all select 'N0'`,
  );
  for (const { title, inputs, sales, receipts } of chosen(SHAPES, ({ name }) => name)) {
    const numbered = (table: keyof typeof PLAIN_COLUMNS): string =>
      `(select *, row_number() over () as line from ${table}) numbered`;
    await addInput(harness, inputs.sales, `select ${sales}, day, qty, price, note from ${numbered('Sales')}`);
    await addInput(harness, inputs.receipts, `select ${receipts}, paid, day from ${numbered('Receipts')}`);
    await millrace.withPortal(async (portal) => {
      for (const each of chosen(CASES, ({ scenario }) => scenario)) await time(harness, portal, each, inputs, title);
    });
    await millrace.psql(`drop table ${inputs.sales}, ${inputs.receipts}`);
  }
}

/** Gives Millrace and plain SQL the same records. The plain table has each one's line too, to break ties by. */
async function addInput({ millrace }: Harness, name: string, query: string): Promise<void> {
  await millrace.psql(
    `create view feed as ${query}`,
    `\\copy (select * from feed) to 'feed.csv' csv header`,
    `create table ${name} as select *, row_number() over () as line from feed`,
    'drop view feed',
    `vacuum analyze ${name}`,
  );
  await millrace.command('import', 'feed.csv', '--table', name);
}

async function time(harness: Harness, portal: Portal, given: Case, inputs: Inputs, title: string): Promise<void> {
  const { millrace } = harness;
  const { scenario } = given;
  const work = `${scenario}${title}`;
  const name = `Scenario: ${work}`;
  const answers = Object.entries(given.answers(inputs)).flatMap(([key, values = []]) =>
    values.map((value): [string, string] => [key, value]),
  );
  await portal.post(`/new-table/${scenario}`, [['name', name], ...answers]);
  const query = given.sql(inputs);
  if (scenario === 'fetch') {
    const once = new Harness(millrace, harness.rows, 1, harness.startUp);
    const milliseconds = await once.run(portal, name);
    const indexing = await timed(() => millrace.pool.query(`create index on ${inputs.sales} (invoice)`));
    const baseline = indexing + (await once.plain(query));
    report({ work: `${work}, first run`, through: 'portal', milliseconds, baseline, note: 'Both build an index' });
  }
  const baseline = await harness.plain(query);
  report({ work, through: 'portal', milliseconds: await harness.run(portal, name), baseline, target: TARGET });
  await requireSameRecords(harness, name);
}

/** Compares the table's export with the baseline, by the count and the sum of a hash of each whole record. */
async function requireSameRecords({ millrace }: Harness, name: string): Promise<void> {
  const file = join(millrace.folder, 'result.csv');
  await millrace.command('export', name, '--output', file);
  await millrace.psql('create unlogged table exported (like baseline, uid bigint)');
  await millrace.psql(`\\copy exported from 'result.csv' csv header`, 'alter table exported drop uid');
  const digest = (table: string): Promise<string> =>
    millrace.value(`select count(*) || ' ' || sum(hash_record_extended(t, 0)) from ${table} t`);
  assert.equal(await digest('exported'), await digest('baseline'), `${name} differs from plain SQL`);
  await millrace.psql('drop table exported, baseline');
  await rm(file);
}
