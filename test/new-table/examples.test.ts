import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { COMPUTING } from '../../src/new-table/scenarios.js';
import { example, EXAMPLES, testNewTable } from './support.js';

const { load, run, ask, create, lines, modelFiles, context } = await testNewTable();

/** As docs/which-table.md gives them. */
const ANSWERS = {
  describe: { source: 'Orders', details: 'Products' },
  summarise: { source: 'Takings', figures: ['sum', 'max'] },
  compare: { first: 'Ledger', second: 'Bank' },
  check: { source: 'Purchases', list: 'Approved' },
  stack: { first: 'Online', second: 'Counter', same: ['Day', 'Day', 'Amount', 'Amount', 'Order', 'Receipt'] },
  'price-by-date': { source: 'Deliveries', prices: 'Prices' },
  'running-totals': { source: 'Movements' },
  fetch: { wanted: 'Queries', huge: 'Readings' },
};

const expected = (folder) => example(`${folder}/expected.csv`).trimEnd().split('\n');
const applied = (folder, dryRun) =>
  modelFiles.apply(context, example(`${folder}/model.yaml`), 'model.yaml', { dryRun });

test('load-a-file gives the expected records, in the table that its model file describes', async () => {
  await load('Expenses', example('load-a-file/Expenses.csv'));
  expect(await lines('Expenses')).toEqual(expected('load-a-file'));
  expect(await applied('load-a-file', true)).toEqual([]);
});

test.each(COMPUTING.map(({ name }) => name))('%s: New Table makes the model file’s table, which runs', async (name) => {
  for (const file of readdirSync(new URL(name, EXAMPLES)).filter((each) => /^[A-Z].*\.csv$/.test(each))) {
    await load(file.replace('.csv', ''), example(`${name}/${file}`));
  }
  const proposed = (await ask(name, ANSWERS[name])).table.name;
  await create(name, proposed, ANSWERS[name]);
  expect(await applied(name, false)).toEqual([]);
  await run(proposed);
  expect(await lines(proposed)).toEqual(expected(name));
});
